#include <algorithm>
#include <map>

#include "report/html/drawings.h"
#include "report/html/markup.h"
#include "report/html/node_sheets.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::html {
namespace {

constexpr int sheet_width = 440;
constexpr int row_height = 24;
constexpr int label_height = 17;
constexpr int frame_gap = 5;

struct Column {
    int left;
    int width;
    int corner_radius;

    [[nodiscard]] constexpr int right() const { return left + width; }
};
constexpr Column gpu_column{16, 104, 1};
constexpr Column port_column{274, 150, 9};
constexpr int gutter_middle = (gpu_column.right() + port_column.left) / 2;

/// At most so many characters. A long name keeps its end, where devices' names differ.
std::string shortened(std::string_view name, std::size_t most) {
    const std::string text = printable(name);
    if (text.size() <= most) return escape(text);
    std::size_t start = text.size() - most + 1;
    while (start < text.size() && (text[start] & 0xc0) == 0x80) ++start;
    return "&#8230;" + escape(text.substr(start));
}

std::string device_box(const NodeDiagram::Device& device, const Column& column, int y,
                       const std::string& note, bool is_used) {
    constexpr std::size_t character_width = 7;
    const std::size_t room = (column.width - 6) / character_width;
    const std::size_t for_note = std::min(note.size(), room / 2);
    return formatted(
        R"(<g class="device{}"><title>{}</title><rect x="{}" y="{}" width="{}" height="19" rx="{}"/>)"
        R"(<text class="name" x="{}" y="{}">{}</text>)"
        "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text></g>\n",
        is_used              ? " used"
        : device.is_left_out ? " left-out"
                             : "",
        escape(device.details), column.left, y - 10, column.width, column.corner_radius,
        column.left + 7, y + 4, shortened(device.name, room - for_note), column.right() - 6, y + 4,
        shortened(note, for_note));
}

std::string labelled_frame(std::string_view css_class, int inset, int top, int bottom,
                           const std::string& label) {
    return formatted(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}" rx="5"/>)"
                     "<text x=\"{}\" y=\"{}\">{}</text>\n",
                     css_class, inset, top, sheet_width - 2 * inset, bottom - top, inset + 7,
                     top + 13, escape(label));
}

/// One sheet's frames, and the height of each device on it.
class SheetDrawing {
public:
    SheetDrawing(const NodeDiagram& diagram, const Sheet& sheet) : diagram_(diagram) {
        for (const NodeDiagram::Domain& domain : sheet) {
            const int top = height_;
            height_ += label_height + 2;
            std::string inner;
            for (const NodeDiagram::Cluster& cluster : domain.clusters) inner += place(cluster);
            frames_ += labelled_frame(domain.is_placed ? "domain" : "domain unplaced", 1, top,
                                      height_, domain.label);
            frames_ += inner;
            height_ += frame_gap + 2;
        }
    }

    [[nodiscard]] std::string with(const NodeDiagram::Panel& panel) const {
        std::map<std::size_t, std::vector<const NodeDiagram::Link*>> links_of_gpu;
        std::map<std::size_t, int> users_of_port;
        for (const NodeDiagram::Link& link : panel.links) {
            links_of_gpu[link.gpu].push_back(&link);
            ++users_of_port[link.port];
        }
        std::string svg = frames_ + (diagram_.panels.empty() ? wiring_ : "");
        std::string labels;
        for (const auto& [gpu, y] : gpu_heights_) {
            const auto& links = links_of_gpu[gpu];
            const NodeDiagram::Device& device = diagram_.gpus[gpu];
            svg += device_box(device, gpu_column, y, device.note, !links.empty());
            for (const NodeDiagram::Link* link : links) svg += link_line(*link, y);
            if (!links.empty()) labels += links_label(links, y);
        }
        for (const auto& [port, y] : port_heights_) {
            const int users = users_of_port[port];
            const NodeDiagram::Device& device = diagram_.ports[port];
            svg += device_box(device, port_column, y,
                              users > 1 ? formatted("{} PEs", users) : device.note, users > 0);
        }
        return formatted(
            "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"GPUs and ports\">\n{}{}</svg>",
            sheet_width, height_ - frame_gap, svg, labels);
    }

private:
    /// Returns its frame.
    std::string place(const NodeDiagram::Cluster& cluster) {
        const int top = height_;
        const bool is_framed = !cluster.label.empty();
        if (is_framed) height_ += label_height;
        const int rows = static_cast<int>(rows_of(cluster));
        const int middle = height_ + rows * row_height / 2;
        const auto spread = [&](const std::vector<std::size_t>& devices,
                                std::map<std::size_t, int>& heights, int edge) {
            int y = middle - static_cast<int>(devices.size() - 1) * row_height / 2;
            for (const std::size_t device : devices) {
                heights[device] = y;
                if (is_framed) {
                    wiring_ += formatted(R"(<path class="bus" d="M{} {}H{}V{}"/>)", edge, y,
                                         gutter_middle, middle);
                }
                y += row_height;
            }
        };
        spread(cluster.gpus, gpu_heights_, gpu_column.right());
        spread(cluster.ports, port_heights_, port_column.left);
        const int bottom = height_ + rows * row_height + 2;
        height_ = bottom + frame_gap;
        if (!is_framed) return "";
        wiring_ += formatted(R"(<rect class="domain" x="{}" y="{}" width="14" height="14"/>)",
                             gutter_middle - 7, middle - 7);
        return labelled_frame("cluster", 8, top, bottom, cluster.label);
    }

    /// To a port on another sheet it is a stub, and the label names the port.
    [[nodiscard]] std::string link_line(const NodeDiagram::Link& link, int y) const {
        constexpr int straight = 40;
        const auto end = port_heights_.find(link.port);
        const std::string rest =
            end == port_heights_.end()
                ? "h80"
                : formatted("C{0} {1} {0} {2} {3} {2}", gutter_middle + straight / 2, y,
                            end->second, port_column.left);
        return formatted(
            "<g class=\"link{}\"><title>{} to {}: {}</title><path d=\"M{} {}h{}{}\"/></g>\n",
            link.is_far ? " far" : "", escape(diagram_.gpus[link.gpu].name),
            escape(diagram_.ports[link.port].name), escape(link.distance), gpu_column.right(), y,
            straight, rest);
    }

    [[nodiscard]] std::string links_label(const std::vector<const NodeDiagram::Link*>& links,
                                          int y) const {
        std::vector<std::string> distances;
        std::vector<std::size_t> elsewhere;
        bool is_far = false;
        for (const NodeDiagram::Link* link : links) {
            if (!includes(distances, link->distance)) distances.push_back(link->distance);
            if (!port_heights_.contains(link->port)) elsewhere.push_back(link->port);
            is_far |= link->is_far;
        }
        std::string label = escape(join(distances, ", "));
        if (!elsewhere.empty()) label += " to " + shortened(diagram_.ports[elsewhere[0]].name, 13);
        if (elsewhere.size() > 1) label += formatted(" +{}", elsewhere.size() - 1);
        return formatted("<g class=\"link{}\"><text x=\"{}\" y=\"{}\">{}</text></g>\n",
                         is_far ? " far" : "", gpu_column.right() + 5, y - 4, label);
    }

    const NodeDiagram& diagram_;
    int height_ = 1;
    std::string frames_;
    std::string wiring_;
    std::map<std::size_t, int> gpu_heights_;
    std::map<std::size_t, int> port_heights_;
};

}  // namespace

std::string drawing_of(const NodeDiagram& diagram) {
    const std::vector<Sheet> sheets = sheets_of(diagram.domains);
    if (sheets.empty()) return "";
    const auto panels =
        diagram.panels.empty() ? std::vector<NodeDiagram::Panel>(1) : diagram.panels;
    std::string markup = "<div class=\"sheets\">\n";
    for (std::size_t i = 0; i < sheets.size(); ++i) {
        const SheetDrawing drawing(diagram, sheets[i]);
        const std::string part =
            sheets.size() > 1 ? formatted(" (part {} of {})", i + 1, sheets.size()) : "";
        for (const NodeDiagram::Panel& panel : panels) {
            markup += formatted("<div><b>{}</b>{}{}{}</div>\n", escape(panel.title), part,
                                panel.summary.empty()
                                    ? ""
                                    : formatted("<br><span>{}</span>", escape(panel.summary)),
                                drawing.with(panel));
        }
    }
    return markup + "</div>\n";
}

}  // namespace shmemtune::html
