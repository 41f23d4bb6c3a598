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
    assert_eq!(view("<div onclick=x>Mail<button>Star</button></div>"), "clickable [e2]:\n Mail\n button \"Star\" [e1]");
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
