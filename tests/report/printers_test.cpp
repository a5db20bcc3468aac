#include "report/printers.h"

#include <gmock/gmock.h>

#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Document sample() {
    Document document;
    document.heading(1, "Title");
    document.paragraph("Run `a | b` on mlx5_0.");
    document.list({"one", "two"});
    document.list({});
    document.table({{"GPU", "Port"}, {{"0", "mlx5_10"}}});
    document.code("sh", {"export A=1"});
    return document;
}

/// The text in every kind of block.
Document full_of(const std::string& text) {
    Document document;
    document.heading(2, text);
    document.paragraph(text);
    document.list({text});
    document.table({{"A", "B"}, {{text, text}}});
    return document;
}

std::string markdown_of(const std::string& paragraph) {
    Document document;
    document.paragraph(paragraph);
    return print_markdown(document);
}

TEST(TextPrinter, PrintsEachBlock) {
    EXPECT_EQ(print_text(sample(), false),
              "Title\n=====\n\nRun `a | b` on mlx5_0.\n\n- one\n- two\n\n"
              "GPU  Port\n---  -------\n0    mlx5_10\n\nexport A=1\n");
    EXPECT_THAT(print_text(sample(), true), HasSubstr("\033[1mTitle\033[0m"));
}

TEST(TextPrinter, FitsThePageAndLosesNothing) {
    for (const std::string& text :
         {std::string(350, 'x'), join(std::vector<std::string>(175, "xx"), " ")}) {
        const std::string page = print_text(full_of(text), false);
        for (const auto line : split(page, '\n')) EXPECT_LE(line.size(), 100);
        EXPECT_EQ(std::ranges::count(page, 'x'), 5 * 350);
    }
}

TEST(TextPrinter, NeverBreaksACommandOrACharacter) {
    const std::string command = join(std::vector<std::string>(60, "word"), " ");
    Document document;
    document.paragraph("Run `" + command + "`.");
    document.code("sh", {command});
    EXPECT_EQ(print_text(document, false), "Run\n`" + command + "`.\n\n" + command + "\n");
    const std::string page =
        print_text(full_of(join(std::vector<std::string>(150, "\xc3\xa9"), "")), false);
    EXPECT_EQ(printable(page), page);
}

TEST(Printers, PassNothingThatATerminalWouldActOn) {
    const std::string hostile = "a\033[2J\r\a\xc2\x9b\xff\xe2\x80\xaez";
    Document document = full_of(hostile);
    document.code("sh", {hostile});
    for (const std::string& page : {print_text(document, false), print_markdown(document)}) {
        EXPECT_TRUE(std::ranges::all_of(page, [](char c) {
            return c == '\n' || (c >= ' ' && c <= '~');
        })) << page;
    }
}

TEST(MarkdownPrinter, PrintsEachBlock) {
    EXPECT_EQ(print_markdown(sample()),
              "# Title\n\nRun `a | b` on mlx5_0.\n\n- one\n- two\n\n"
              "| GPU | Port |\n| --- | --- |\n| 0 | mlx5_10 |\n\n```sh\nexport A=1\n```\n");
}

TEST(MarkdownPrinter, TextNeverBecomesMarkup) {
    EXPECT_EQ(markdown_of("<b>[a](b) *c* _d_ `e"), "&lt;b&gt;\\[a\\](b) \\*c\\* \\_d\\_ \\`e\n");
    EXPECT_EQ(markdown_of("a\n# b"), "a \\# b\n");
    EXPECT_EQ(markdown_of("    - a"), "\\- a\n");
    EXPECT_EQ(markdown_of("12. a"), "12\\. a\n");
    EXPECT_EQ(markdown_of("--pes takes 2"), "--pes takes 2\n");
    EXPECT_THAT(print_markdown(full_of("a|b `c|d`")), HasSubstr("| a\\|b `c\\|d` |"));
    EXPECT_THAT(print_markdown(full_of("<script>")), Not(HasSubstr("<")));
}

TEST(MarkdownPrinter, CodeCannotCloseItsFence) {
    Document document;
    document.code("", {"```", "a"});
    EXPECT_EQ(print_markdown(document), "````\n```\na\n````\n");
}

}  // namespace
}  // namespace shmemtune::test
