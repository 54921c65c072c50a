#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scena/io/output/output_file.hpp"
#include "scena/report/gene_lookup.hpp"
#include "scena/report/page_script.hpp"
#include "scena/report/page_style.hpp"
#include "scena/report/svg.hpp"

namespace scena::inline SCENA_ABI {

/// A self-contained HTML file. All text passed to it is escaped.
class Page {
public:
    using Row = std::vector<std::string>;
    enum class Tone { neutral, good, poor };
    enum class Width { half, full };

    explicit Page(std::string title) : title_(std::move(title)) { add(element("h1", title_)); }

    Page& section(std::string_view heading) { return add(element("h2", heading)); }
    Page& paragraph(std::string_view text) { return add(element("p", text)); }
    Page& code(std::string_view text) { return add("<p>" + element("code", text) + "</p>"); }

    /// The finding that a reader should see first.
    Page& verdict(std::string_view finding, std::string_view reason, Tone tone) {
        const char* const style = tone == Tone::good ? " good" : tone == Tone::poor ? " poor" : "";
        return add(concat("<p class='verdict", style, "'>", element("strong", finding), ' ',
                          escape_xml(reason), "</p>"));
    }

    /// Adds (value, label) pairs.
    Page& facts(const std::vector<std::pair<std::string, std::string>>& facts) {
        add("<dl>");
        for (const auto& [value, name] : facts)
            add("<div>" + element("dt", name) + element("dd", value) + "</div>");
        return add("</dl>");
    }

    Page& list(const std::vector<std::string>& items) {
        add("<ul>");
        for (const auto& item : items) add(element("li", item));
        return add("</ul>");
    }

    /// Adds a link to `relative_path`, which is relative to the page's directory.
    Page& link(std::string_view text, std::string_view relative_path) {
        return add("<p>" + anchor(text, relative_path) + "</p>");
    }

    /// Adds a row of (text, relative path) links. The link whose text equals `here` is highlighted.
    Page& navigation(const std::vector<std::pair<std::string, std::string>>& links,
                     std::string_view here = {}) {
        add("<nav>");
        for (const auto& [text, path] : links)
            add(anchor(text, path, text == here ? " aria-current='page'" : ""));
        return add("</nav>");
    }

    /// Adds a gene search box. The gene found is highlighted in the network that follows.
    Page& lookup(const GeneLookup& genes) {
        has_lookup_ = true;
        return add("<div class='lookup'" + genes.attributes() +
                   "><header><h3>Look up a gene</h3><input type='search' aria-label='Look up a "
                   "gene' placeholder='Its name' autocapitalize='off' spellcheck='false'></header>"
                   "<p role='status'></p><p></p><div class='rows'></div></div>");
    }

    /// Consecutive figures are laid out side by side.
    Page& figure(std::string_view title, const Svg& drawing, std::string_view caption = {},
                 Width width = Width::half) {
        if (!std::exchange(in_figures_, true)) body_ += "<div class='figures'>";
        body_ += concat(width == Width::full ? "<figure class='wide'>" : "<figure>", "<header>",
                        element("h3", title), "<button>Save SVG</button></header>",
                        width == Width::full ? "<div class='drawing' tabindex='0'>" : "<div>",
                        drawing.markup(), "</div>", element("figcaption", caption), "</figure>\n");
        return *this;
    }

    /// Adds a sortable table, with a search box if it is long. Does nothing if `rows` is empty.
    Page& table(std::string_view title, const Row& headings, const std::vector<Row>& rows) {
        if (rows.empty()) return *this;
        add("<div class='table'><header>" + element("h3", title));
        if (rows.size() > 12) {
            add(concat(
                "<span class='count' role='status'>", rows.size(),
                " rows</span><input type='search' placeholder='Search' aria-label='Search'>"));
        }
        add("</header><div class='rows' tabindex='0'><table><thead><tr>");
        for (const auto& text : headings) add("<th>" + element("button", text) + "</th>");
        add("</tr></thead><tbody>");
        for (const Row& row : rows) {
            std::string markup = "<tr>";
            for (const auto& text : row) markup += table_cell(text);
            add(markup + "</tr>");
        }
        return add("</tbody></table></div></div>");
    }

    [[nodiscard]] std::string html() const {
        return concat(
            "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
            "<meta name='viewport' content='width=device-width,initial-scale=1'>"
            "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
            "img-src data:; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\"><link rel='icon' "
            "href='data:,'>",
            element("title", title_), "<style>", detail::page_style,
            "</style></head><body><main>\n", body_, in_figures_ ? "</div>" : "",
            "</main><div id='tip' hidden></div><script>", detail::page_script,
            has_lookup_ ? detail::lookup_script : "", "</script></body></html>\n");
    }

    SCENA_DECLARED void write(const Path& path) const { write_text(path, html()); }

private:
    static std::string element(const std::string& tag, std::string_view text) {
        return '<' + tag + '>' + escape_xml(text) + "</" + tag + '>';
    }

    /// Long `text` is collapsed.
    static std::string table_cell(std::string_view text) {
        if (text.size() <= 40) return element("td", text);
        if (text.size() <= 160) return "<td class='long'>" + escape_xml(text) + "</td>";
        return "<td class='long'><details>" +
               element("summary", shortened(text, std::min<std::size_t>(text.rfind(' ', 64), 64))) +
               ' ' + escape_xml(text) + "</details></td>";
    }

    static std::string anchor(std::string_view text, std::string_view relative_path,
                              std::string_view attributes = {}) {
        std::string address = "./";
        for (const char letter : relative_path) {
            const auto byte = static_cast<unsigned char>(letter);
            constexpr std::string_view hex = "0123456789ABCDEF";
            address += letter == '/' || letter == '.'
                           ? std::string(1, letter)
                           : std::string{'%', hex[byte >> 4], hex[byte & 15]};
        }
        return concat("<a href='", address, "'", attributes, '>', escape_xml(text), "</a>");
    }

    Page& add(std::string_view markup) {
        if (std::exchange(in_figures_, false)) body_ += "</div>";
        body_.append(markup).append("\n");
        return *this;
    }

    std::string title_;
    std::string body_;
    bool in_figures_ = false;
    bool has_lookup_ = false;
};

}  // namespace scena::inline SCENA_ABI
