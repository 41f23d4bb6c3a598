use proptest::{prelude::*, test_runner::RngSeed};
use scraper::Html;

use super::{
    fake::{Fake, Notebook},
    *,
};
use crate::{escape::ref_mark, print};

fn walk<'a>(root: Fake<'a>, onwards: bool, options: Options, host: &mut Notebook<'a>) -> String {
    print::lines(&fake::walk(root, onwards, options, host)).text
}

fn view(html: &str) -> String {
    print::lines(&fake::lines_of(html)).text
}

#[test]
fn prose_stays_whole() {
    let html = "<p>A <b>bold</b>ly <a href=/>linked <i>word</i></a>, was <del>£9</del> £5<br>Next <img alt=Cat></p>";
    assert_eq!(view(html), "A boldly [linked word](e1), was ~~£9~~ £5\nNext ![Cat]");
    assert_eq!(view("<pre style='white-space:pre'>if a:\n  b()\n# c</pre>"), "if a:\n  b()\n\\# c");
}

#[test]
fn lists_nest_and_count() {
    assert_eq!(view("<ol start=3><li>Three<ul><li>Sub</ul><li>Four</ol>"), "3. Three\n - Sub\n4. Four");
}

#[test]
fn items_that_have_lost_their_role_are_a_line_each() {
    let item = |name| format!("<li role=none><button>{name}</button><div>today</div>");
    let list = view(&format!("<ul>{}</ul>", ["a", "b", "c"].map(item).concat()));
    assert_eq!(list.lines().nth(1), Some("- button \"b\" [e2] today"), "{list}");
}

#[test]
fn data_tables_are_rows_and_layout_tables_are_not() {
    let data = "<table><caption>Sums</caption><tr><td colspan=2>a|b<td><p>c<p>d<tr><td><td>e</table>";
    assert_eq!(view(data), "table \"Sums\":\n | a\\|b | | c; d |\n | | e |");
    assert_eq!(view("<table><tr><td>Side<td><nav><a href=/>Home</a></nav></table>"), "Side\nnavigation:\n [Home](e1)");
}

#[test]
fn a_label_does_not_hide_what_is_drawn() {
    assert_eq!(view("<button aria-label=Basket>3 items</button>"), "button \"Basket\" [e1] text=\"3 items\"");
    assert_eq!(view("<button><span aria-hidden=true>Go</span></button>"), "button \"Go\" [e1]");
    assert_eq!(view("<a href='/shop/cart?x'><i></i></a>"), "[](e1) (hint=\"cart\")");
    assert_eq!(
        view("<label><input type=checkbox> I accept the <a href=/>terms</a></label>"),
        "checkbox \"I accept the terms\" [e1]\n[terms](e2)"
    );
}

#[test]
fn widgets_show_their_parts_and_states() {
    let tree = "<div role=tree><div role=treeitem aria-expanded=true>src<div role=group><div role=treeitem>a.rs</div></div></div></div>";
    assert_eq!(view(tree), "tree:\n treeitem \"src\" [e2] expanded:\n  treeitem \"a.rs\" [e1]");
    assert_eq!(view("<div contenteditable aria-label=Body><p>Hi</p></div>"), "textbox \"Body\" [e1] value=\"Hi\"");
    assert_eq!(
        view("<input type=range min=0 max=9 value=4 title=Size disabled>"),
        "slider \"Size\" [e1] value=\"4\" min=0 max=9 disabled"
    );
    assert_eq!(
        view("<div role=combobox aria-label=Fruit aria-expanded=false>Pear</div>"),
        "combobox \"Fruit\" [e1] value=\"Pear\" collapsed"
    );
}

#[test]
fn a_clickable_is_listed_once() {
    assert_eq!(view("<div style='cursor:pointer'><span>Open</span></div>"), "clickable \"Open\" [e1]");
    assert_eq!(view("<div style='cursor:pointer'><button>Open</button></div>"), "button \"Open\" [e1]");
    assert_eq!(view("<div onclick=x>Mail<button>Star</button></div>"), "clickable [e2]: Mail; button \"Star\" [e1]");
}

#[test]
fn a_secret_is_masked_in_a_name_too() {
    let html = "<button aria-labelledby=p></button><input id=p type=password value=hunter2>";
    assert_eq!(view(html), "button \"••••\" [e1]\ntextbox [e2] type=password value=\"••••\" hint=\"p\"");
}

#[test]
fn a_view_that_is_cut_short_can_be_continued() {
    let html = Html::parse_document("<p>One<p>Two<p>Three<p>Four");
    let mut host = Notebook::default();
    let first = walk(Fake(html.root_element()), false, Options { max_nodes: 6, ..Options::default() }, &mut host);
    assert!(first.starts_with("One\nTwo\n>> Partial view") && first.ends_with("[e1]"), "{first}");
    assert_eq!(walk(host.refs[0], true, Options::default(), &mut host), "Three\nFour");
}

#[test]
fn a_second_walk_passes_over_what_has_not_changed() {
    let html = Html::parse_document(&format!(
        "<main><ol>{}</ol></main>",
        "<li><p>Item <a href=/>one</a>, <b>two</b></p><button>Go</button>".repeat(50)
    ));
    let (root, mut host) = (Fake(html.root_element()), Notebook::default());
    let whole = walk(root, false, Options::default(), &mut host);
    let changed = host.refs[40];
    changed.lineage().for_each(|ancestor| host.forget(&ancestor));
    host.asked = 0;
    assert_eq!(walk(root, false, Options { incremental: true, ..Options::default() }, &mut host), whole);
    assert!(host.asked <= 2, "{}", host.asked);
}

fn markup() -> impl Strategy<Value = String> {
    let pieces = [
        "[",
        "]",
        "(",
        ")",
        "e",
        "1",
        "[e1]",
        "](e2)",
        "\\",
        "&quot;",
        "|",
        " ",
        "!",
        "\u{200b}",
        "😀",
        "<b>",
        "</b>",
        "<p>",
        "<a href=/>",
        "</a>",
        "<button>",
        "</button>",
        "<h2>",
        "</h2>",
        "<del>",
        "</del>",
        "<table><tr><td>",
        "<td>",
        "</table>",
        "<li>",
        "<span onclick=x>",
        "</span>",
        "<img alt='e1'>",
        "<input value='[e1]' title='x\\'>",
        "<nav>",
        "<div role=dialog>",
        "</div>",
        "<span tabindex=0>",
        "<select><option>(e1)</select>",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn every_ref_in_a_view_is_real_and_shown_once(html in markup()) {
        let (document, mut host) = (Html::parse_document(&html), Notebook::default());
        let printed = print::lines(&fake::walk(Fake(document.root_element()), false, Options::default(), &mut host));
        let view = &printed.text;
        // Whatever looks like a ref is one.
        let ends: Vec<_> = (0..view.len()).filter_map(|at| Some(at + ref_mark(&view.as_bytes()[at..])?)).collect();
        prop_assert_eq!(ends, printed.mentions.iter().map(|it| it.end).collect::<Vec<_>>(), "{}", view);
        let mut marks: Vec<_> = printed.refs().map(|target| target.0).collect();
        marks.sort_unstable();
        prop_assert_eq!(marks, (1..=host.refs.len() as u32).collect::<Vec<_>>(), "{}", view);
    }
}

#[test]
fn a_flex_row_of_words_is_a_phrase() {
    let byline = "<p style=display:flex>Sent <b>today</b> to <a href=/>Ada</a></p>";
    assert_eq!(view(byline), "Sent today to [Ada](e1)");
    let file = "<li style=display:inline-grid><span>a.txt</span> <span>today</span></li>";
    assert_eq!(view(&format!("<ul>{file}{file}</ul>")), "- a.txt today\n- a.txt today");
    assert_eq!(view("<p>Size <span style=display:inline-flex><b>28</b><b>KiB</b></span> in all"), "Size 28 KiB in all");
    assert_eq!(view("<div style='display:flex;flex-direction:column'><b>One</b><b>Two</b></div>"), "One\nTwo");
}

#[test]
fn an_item_is_a_line_and_a_form_is_not() {
    let card = |name| format!("<div class='card x'><h3>{name}</h3><p>£5<p>In stock</p><button>Buy</button></div>");
    let cards = view(&["Tea", "Jam", "Oil"].map(card).concat());
    assert_eq!(cards.lines().nth(1), Some("- Jam; £5; In stock; button \"Buy\" [e2]"), "{cards}");
    assert_eq!(view("<ul><li><p>Ada<p>Hello</p><a href=/>Reply</a></ul>"), "- Ada; Hello; [Reply](e1)");
    assert_eq!(view(&"<div class=field><input title=Age><p>In years</div>".repeat(3)).lines().count(), 6);
    assert_eq!(view(&"<div class=code style=white-space:pre>a\nb</div>".repeat(3)).lines().count(), 6);
    let column = "<div class=col><p>To do</p><div draggable=true><a href=/>Fix</a><p>May</div></div>";
    assert_eq!(view(&column.repeat(3)).lines().count(), 6);
    assert_eq!(view(&"<div class=tools><button>a</button><button>b</button></div>".repeat(3)).lines().count(), 6);
    assert_eq!(view("<div draggable=true><a href=/>Fix</a><p>Due May</div>"), "draggable [e2]: [Fix](e1) Due May");
}

#[test]
fn items_that_only_scripts_know_of_have_refs() {
    assert_eq!(view("<ul><li><span tabindex=-1>a.txt</span> 2 kB</ul>"), "- clickable \"a.txt\" [e1] 2 kB");
    assert_eq!(view("<table><tr aria-selected=true><td>a<td>b</table>"), "| a | b | clickable [e1] selected");
    assert_eq!(view("<p tabindex=-1>Only for the focus</p>"), "Only for the focus");
}

#[test]
fn controls_that_show_on_hover_are_listed_without_the_text_around_them() {
    let row = |box_| format!("<ul><li>Mail <span {box_}>Tip <button><b>Archive</b></button></span></ul>");
    for style in ["visibility:hidden", "opacity:0", "display:none"] {
        assert_eq!(view(&row(format!("data-hover style={style}"))), "- Mail; button \"Archive\" [e1]", "{style}");
        assert_eq!(view(&row(format!("style={style}"))), "- Mail", "{style}");
    }
}

#[test]
fn state_is_read_from_classes_ticks_and_weight() {
    assert_eq!(
        view("<ul><li class=is-active><a href=/>All</a><li><a href=/>Mine</a></ul>"),
        "[All](e1) (current) [Mine](e2)"
    );
    assert_eq!(view("<table><tr class='msg unseen'><td>a<td>b</table>"), "| a | b | (unread)");
    assert_eq!(view("<ul><li style=font-weight:700>New<li>Old</ul>"), "- New (bold)\n- Old");
    assert_eq!(view("<button class=active aria-pressed=false>B</button>"), "button \"B\" [e1]");
    let item = |style| format!("<div role=menuitem><i class='bi bi-check' style={style}></i>Wrap</div>");
    let menu = view(&format!("<div role=menu>{}{}</div>", item("x"), item("visibility:hidden")));
    assert_eq!(menu, "menu:\n menuitem \"Wrap\" [e1] checked\n menuitem \"Wrap\" [e2]");
    assert_eq!(view("<div inert><a href=/>Back</a></div>"), "[Back](e1) (inert)");
}

#[test]
fn icons_are_named_and_decoration_is_dropped() {
    let hint =
        |inside: &str| view(&format!("<button class='btn btn-icon'>{inside}</button>")).replace("button [e1] ", "");
    assert_eq!(hint("<i class='fa-solid fa-fw fa-paper-plane'></i>"), "hint=\"paper-plane\"");
    assert_eq!(hint("<svg><use href='/sprite.svg#icon-star'/></svg>"), "hint=\"star\"");
    assert_eq!(hint("<span><svg data-testid=MoreVertIcon></svg></span>"), "hint=\"more-vert\"");
    assert_eq!(hint("<span hidden>Options</span>"), "hint=\"Options\"");
    assert_eq!(view("<button title=Print>\u{f02f}</button>"), "button \"Print\" [e1]");
    let clickable = |inside: &str| view(&format!("<div style=cursor:pointer>{inside}</div>"));
    assert_eq!(clickable("<i class=icon-user></i>Sam<i class=icon-caret-down></i>"), "clickable \"Sam\" [e3]");
    assert_eq!(clickable("Tea<i class=icon-close></i>"), "clickable [e2]: Tea; clickable [e1] hint=\"close\"");
}

#[test]
fn the_parts_of_a_pinned_row_are_joined_in_order() {
    let row = |index, cells: &[&str]| {
        let cells: String = cells.iter().map(|cell| format!("<div role=gridcell>{cell}</div>")).collect();
        format!("<div role=row aria-rowindex={index}>{cells}</div>")
    };
    let rows = [row(2, &["b"]), row(1, &["a"]), row(2, &["3", "4"]), row(1, &["1", "2"])].concat();
    assert_eq!(view(&format!("<div role=grid>{rows}</div>")), "| a | 1 | 2 |\n| b | 3 | 4 |");
}

#[test]
fn a_diagram_tells_its_connections() {
    let svg = "<svg><g><title>Build->Test</title><path/></g><path data-source=Test data-target=Ship /></svg>";
    assert_eq!(view(svg), "Build → Test\nTest → Ship");
}

#[test]
fn an_editor_keeps_its_structure_and_indentation() {
    let editor = "<div contenteditable title=Body><ul><li><b>a</b><ul><li>b</ul></ul></div>";
    assert_eq!(view(editor), "textbox \"Body\" [e1] value=\"- **a**⏎  - b\"");
}
