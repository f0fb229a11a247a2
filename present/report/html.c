/* A page as one HTML file. */
#include "present/plot/markup.h"
#include "present/report/page.h"
#include "support/output_file.h"

#include <string.h>

static const FileKind page_file = {"report", "<!DOCTYPE html>\n<!-- A report made by bmod. -->\n",
                                   .comment_start = "<!-- ", .comment_end = " -->"};

static const char head[] =
    "<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1f2429;--soft:#58606a;--rule:#dfe3e7;--tint:#f5f7f9;"
    "--good:#0072b2;--bad:#b34700}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;max-width:1240px;padding:16px clamp(10px,3vw,32px) 48px;background:var(--paper);"
    "color:var(--ink);font:15px/1.5 system-ui,Helvetica,Arial,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:1.7em;line-height:1.2;margin:.4em 0}\n"
    "h2{font-size:1.5em;margin:2em 0 .3em;padding-top:.6em;border-top:3px solid var(--ink)}"
    "h2+section h3{border:0;margin-top:0}\n"
    "h3{font-size:1.2em;margin:1.7em 0 .4em;padding-top:.7em;border-top:1px solid var(--rule)}\n"
    "h3 a{float:right;margin:.35em 0 0 1em;font-size:.7em;font-weight:400}\n"
    "nav{display:flex;flex-wrap:wrap;gap:2px 16px;font-size:.93em;margin:4px 0}\n"
    "a,summary{color:var(--good);text-decoration:none;cursor:pointer}a:hover{text-decoration:underline}\n"
    "p{max-width:50em;margin:.5em 0}code{white-space:nowrap;font-size:.92em;font-style:normal}\n"
    ".omission{color:var(--soft);font-size:.93em;font-style:italic}\n"
    ".good,.bad,.open,.warning{border-left:4px solid var(--bad);background:var(--tint);padding:8px 14px}\n"
    ".good,.bad,.open{font-size:1.13em;font-weight:600;max-width:44.25em}.good{border-color:var(--good)}\n"
    ".good:before{content:'✓ ';color:var(--good)}.bad:before{content:'▲ ';color:var(--bad)}\n"
    ".open{border-color:var(--soft)}.open:before{content:'? ';color:var(--soft)}\n"
    ".warning{border-left-width:2px}\n"
    "pre{background:var(--tint);padding:12px 14px;overflow:auto;max-height:32em;font-size:.88em;tab-size:4;"
    "white-space:pre-wrap}\n"
    ".table{overflow:auto;max-height:44em;margin:.7em 0}\n"
    "table{border-spacing:0;font-size:.93em;font-variant-numeric:tabular-nums;overflow-wrap:normal}\n"
    "th,td{padding:3px 11px;text-align:right;white-space:nowrap;border-bottom:1px solid var(--rule);"
    "background:var(--paper)}\n"
    "th:first-child{position:sticky;left:0;text-align:left;padding-left:0}\n"
    "th div{width:max-content;max-width:min(28em,42vw);white-space:normal;overflow-wrap:anywhere}\n"
    "tbody th{font-weight:400}tbody tr:hover>*{background:var(--tint)}\n"
    "thead{position:sticky;top:0;z-index:1}thead th{border-color:var(--soft)}\n"
    ".flag{color:var(--bad);font-weight:600}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(330px,100%),1fr));gap:6px 18px;"
    "margin:12px 0}\n"
    "figure{margin:0;max-width:480px;break-inside:avoid}svg{display:block;width:100%;height:auto}\n"
    "figure button{display:block;margin:-4px 6px 0 auto;padding:2px 4px;border:0;background:none;"
    "color:var(--soft);font:inherit;font-size:.75em;cursor:pointer;position:relative}\n"
    "figure:hover button,button:focus{color:var(--good);text-decoration:underline}\n"
    "@media print{nav,button,h3 "
    "a{display:none!important}pre,.table{max-height:none}h2,h3{break-after:avoid}}\n"
    "@media screen and (prefers-color-scheme:dark){\n"
    ":root{--paper:#181c21;--ink:#e6e9ec;--soft:#9ea7b0;--rule:#343b43;--tint:#22272e;--good:#5cb4ee;"
    "--bad:#ff9152}\n";

/* The dark colours are in the style sheet, so a saved figure has the light ones. It gets the head that
 * figure_save gives one, with the CRC-32 of the rest, so that bmod may replace it until it is edited. */
static const char script[] =
    "<script>\n"
    "const checksum = text => (~new TextEncoder().encode(text).reduce((sum, byte) => {\n"
    "  sum ^= byte;\n"
    "  for (let bit = 0; bit < 8; bit++) sum = sum >>> 1 ^ (sum & 1 ? 0xedb88320 : 0);\n"
    "  return sum;\n"
    "}, -1) >>> 0).toString(16).padStart(8, '0');\n"
    "document.addEventListener('click', event => {\n"
    "  const figure = event.target.matches('figure button') && event.target.parentNode;\n"
    "  if (!figure) return;\n"
    "  const svg = new XMLSerializer().serializeToString(figure.querySelector('svg')) + '\\n';\n"
    "  const text = document.body.dataset.opening + checksum(svg) + '. -->\\n' + svg;\n"
    "  const link = document.createElement('a');\n"
    "  link.href = 'data:image/svg+xml;charset=utf-8,' + encodeURIComponent(text);\n"
    "  link.download = figure.dataset.name + '.svg';\n"
    "  link.click();\n"
    "});\n"
    "</script>\n";

static void write_between(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    markup_write(out, text);
    fputs(after, out);
}

/* An option is never broken at its dashes. */
static void write_paragraph(const char *opening, const char *text, FILE *out) {
    Arena *arena = arena_new();
    fputs(opening, out);
    for (const char *option; (option = strstr(text, " --"));) {
        size_t length = 1 + strspn(option + 1, "-abcdefghijklmnopqrstuvwxyz");
        write_between(out, "", arena_strndup(arena, text, (size_t)(option - text)), " ");
        write_between(out, "<code>", arena_strndup(arena, option + 1, length - 1), "</code>");
        text = option + length;
    }
    write_between(out, "", text, "</p>\n");
    arena_free(arena);
}

static void write_table(const BmodTable *table, FILE *out) {
    write_between(out, "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr><th>", table->corner, "");
    for (int h = 0; h < table->headings.count; h++) write_between(out, "<th>", table->headings.items[h], "");
    fputs("\n<tbody>\n", out);
    for (const BmodTableRow *row = table->rows.items; row < table->rows.items + table->rows.count; row++) {
        write_between(out, "<tr><th><div>", row->name, "</div>");
        for (int c = 0; c < row->cells.count; c++) {
            bool is_flagged = !strncmp(row->cells.items[c], CELL_FLAG, strlen(CELL_FLAG));
            write_between(out, is_flagged ? "<td class=\"flag\">" : "<td>", row->cells.items[c], "");
        }
        fputc('\n', out);
    }
    fputs("</table></div>\n", out);
}

static void write_item(const Item *item, FILE *out) {
    static const char *const openings[] = {
        [ITEM_TEXT] = "<p>",
        [ITEM_OMISSION] = "<p class=\"omission\">",
        [ITEM_GOOD] = "<p class=\"good\">",
        [ITEM_BAD] = "<p class=\"bad\">",
        [ITEM_OPEN] = "<p class=\"open\">",
        [ITEM_WARNING] = "<p class=\"warning\">",
    };
    if (item->kind == ITEM_FIGURE) {
        write_between(out, "<figure data-name=\"", item->text, "\">");
        figure_write(item->figure, out);
        fputs("<button>Save as SVG</button></figure>\n", out);
    } else if (item->kind == ITEM_TABLE) {
        if (item->text) write_between(out, "<details><summary>", item->text, "</summary>\n");
        write_table(item->table, out);
        if (item->text) fputs("</details>\n", out);
    } else if (item->kind == ITEM_CODE) {
        write_between(out, "<pre tabindex=\"0\">", item->text, "</pre>\n");
    } else {
        write_paragraph(openings[item->kind], item->text, out);
    }
}

static void write_section(const Section *section, int number, FILE *out) {
    fprintf(out, "<section id=\"s%d\">\n", number);
    write_between(out, "<h3>", section->title, "<a href=\"#contents\">↑ Contents</a></h3>\n");
    const Item *items = section->items.items;
    for (int i = 0; i < section->items.count; i++) {
        if (items[i].figure && !(i && items[i - 1].figure)) fputs("<div class=\"figures\">\n", out);
        write_item(&items[i], out);
        if (items[i].figure && !(i + 1 < section->items.count && items[i + 1].figure)) fputs("</div>\n", out);
    }
    fputs("</section>\n", out);
}

static bool opens_chapter(const Page *page, int s) {
    return page->sections.items[s]->chapter != (s ? page->sections.items[s - 1]->chapter : NULL);
}

static void write_contents(const Page *page, FILE *out) {
    fputs("<nav>", out);
    for (int s = 0; s < page->sections.count; s++) {
        const Section *section = page->sections.items[s];
        if (opens_chapter(page, s)) write_between(out, "</nav>\n<nav><b>", section->chapter, "</b>");
        if (!section->items.count) continue;
        fprintf(out, "<a href=\"#s%d\">", s);
        write_between(out, "", section->title, "</a>");
    }
    fputs("</nav>\n", out);
}

static void write_page(const void *content, FILE *out) {
    const Page *page = content;
    fputs(head, out);
    write_between(out, "<title>", page->title, "</title>\n<style>\n");
    fputs(style, out);
    plot_write_dark_style(out);
    write_between(out, "}\n</style>\n</head>\n<body data-opening=\"", FIGURE_OPENING "<!-- " FILE_SEAL,
                  "\">\n");
    write_between(out, "<h1 id=\"contents\">", page->title, "</h1>\n");
    write_contents(page, out);
    for (int s = 0; s < page->sections.count; s++) {
        const Section *section = page->sections.items[s];
        if (opens_chapter(page, s)) write_between(out, "<h2>", section->chapter, "</h2>\n");
        if (section->items.count) write_section(section, s, out);
    }
    fputs(script, out);
    fputs("</body>\n</html>\n", out);
}

const char *page_html(Arena *arena, const Page *page) {
    return arena_printf(arena, "%s%s", page_file.opening, text_written_by(page->arena, write_page, page));
}

bool page_can_save(const char *path, BmodError *error) { return file_can_save(&page_file, path, error); }

bool page_save(const Page *page, const char *path, BmodError *error) {
    return file_save(&page_file, path, write_page, page, error);
}
