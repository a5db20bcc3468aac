// chromium.py opens each page in a real browser, and says what became of it.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "report/picture.h"
#include "report/printers.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

const std::string markup = R"x(<img src=x onerror="document.write(1)"></style></svg>&amp;)x";

std::string page_of_markup() {
    Document document;
    document.heading(1, markup);
    document.paragraph(markup);
    document.table({{markup}, {{markup}}});
    document.code("diff", {"+" + markup});
    document.links({{{"javascript:alert(1)", markup}, {"//host.invalid/a", markup}}});
    document.figure(
        {Chart{markup, {markup, "B"}, {markup, markup}, {{markup, {{1, 1}, {2, 4}}}}}, markup});
    return print_html(document, markup);
}

std::map<std::string, std::string> pages_by_name() {
    const std::string examples = shell_quote(SOURCE_DIR "/examples/");
    const std::string fixtures = shell_quote(SOURCE_DIR "/tests/fixtures/");
    const std::string node = examples + "eight-gpu-node --gpus 0-7 --nvshmem-version 3.9.1";
    std::map<std::string, std::string> pages{
        {"advise", "advise " + node},
        {"probe", "probe " + examples + "eight-gpu-node"},
        {"doctor", "doctor " + fixtures + "../doctor/logs/hca-list-matches-nothing.3.9.1.log"},
        {"analyze", "analyze " + examples + "dispatch.cu"},
        {"tma", "tma " + examples + "tma/bulk_put.cu --kernel bulk_put --patch"},
        {"bench", "report " + fixtures + "package-1-own"},
        {"compare", "compare - --unit us"},
        {"profile", "profile " + fixtures + "profile-1"},
        {"experiment", "report " + fixtures + "run-1"},
        {"tune", "report " + fixtures + "tune-1"},
        {"workload", "report " + fixtures + "workload-1"}};
    const std::string table =
        "size,old,new\n4K,2,4\n64K,3,5.1\n1M,9,11\n16M,100,102.2\n64M,400,402\n";
    for (auto& [name, page] : pages) {
        const Reply reply = Cli().run(page + " --format html", table);
        if (reply.status == 2) throw std::runtime_error(reply.err);
        page = reply.out;
    }
    pages["markup"] = page_of_markup();
    return pages;
}

nlohmann::json observe_pages() {
    const TempFolder folder;
    const auto pages = pages_by_name();
    CommandLine command{"python3", SOURCE_DIR "/tests/report/chromium.py", folder.path()};
    for (const auto& [name, page] : pages) command.push_back(folder.write(name + ".html", page));
    const CommandResult result =
        SystemCommandRunner({{"PATH", std::getenv("PATH")}})
            .run_all({{"sh", "-c",
                       shell_command(command) + " >" + shell_quote(folder.path() + "/seen")}},
                     std::chrono::minutes(5))
            .front();
    if (result.status != 0) throw std::runtime_error(result.output);
    const auto all = nlohmann::json::parse(folder.read("seen"));
    nlohmann::json by_name;
    for (const auto& [name, page] : pages) by_name[name] = all.at(by_name.size());
    return by_name;
}

class HtmlInChromium : public testing::Test {
protected:
    void SetUp() override {
        if (run_shell("command -v chromium").status != 0) GTEST_SKIP() << "There is no chromium.";
    }

    static const nlohmann::json& seen() {
        static const nlohmann::json all = observe_pages();
        return all;
    }

    static Texts texts(const std::string& page, const char* key) { return seen().at(page).at(key); }
};

TEST_F(HtmlInChromium, EachPageIsOneFileThatRunsNothing) {
    for (const auto& [name, page] : seen().items()) {
        SCOPED_TRACE(name);
        for (const std::string& url : texts(name, "requests"))
            EXPECT_TRUE(url.ends_with("/" + name + ".html") || url.starts_with("data:")) << url;
        EXPECT_THAT(texts(name, "complaints"), IsEmpty());
        EXPECT_THAT(texts(name, "link_origins"), testing::Each("file:"));
        EXPECT_THAT(texts(name, "elements"),
                    testing::Each(testing::Not(testing::AnyOf("script", "img"))));
        EXPECT_THAT(texts(name, "attributes"),
                    testing::Each(testing::Not(testing::StartsWith("on"))));
    }
}

TEST_F(HtmlInChromium, EachPageSuitsDarkScreensPaperAndPhones) {
    for (const auto& [name, page] : seen().items()) {
        SCOPED_TRACE(name);
        EXPECT_NE(page.at("dark"), page.at("light"));
        EXPECT_EQ(page.at("paper"), page.at("light"));
        EXPECT_LE(page.at("narrow_width"), 380);
    }
}

TEST_F(HtmlInChromium, ValuesShowOnlyUnderThePointer) {
    for (const char* name : {"bench", "compare", "tune", "workload"}) {
        EXPECT_THAT(texts(name, "tips_at_rest"), IsEmpty()) << name;
        EXPECT_THAT(texts(name, "tips_on_hover"),
                    testing::ElementsAre(testing::ContainsRegex("[0-9]")))
            << name;
    }
}

TEST_F(HtmlInChromium, TheNodeIsDrawnWithItsDevices) {
    for (const char* name : {"advise", "probe"}) {
        EXPECT_THAT(texts(name, "svg_text"), Contains(HasSubstr("mlx5_3"))) << name;
        EXPECT_THAT(texts(name, "svg_text"), Contains(testing::ContainsRegex("GPU ?7"))) << name;
    }
}

TEST_F(HtmlInChromium, MarkupInAUsersTextIsShownAsText) {
    EXPECT_THAT(seen().at("markup").at("text").get<std::string>(), HasSubstr("+" + markup));
    EXPECT_THAT(texts("markup", "tips_on_hover"), Contains(HasSubstr(markup)));
}

}  // namespace
}  // namespace shmemtune::test
