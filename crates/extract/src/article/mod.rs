//! Finding a page's main content.
//!
//! Furniture is set aside by what the markup calls it. The article is then the element that holds the most prose
//! most closely, less the link lists and bylines inside it. A page without an article, such as an inbox or a list of
//! results, loses only its landmarks for navigation.

mod furniture;
mod measure;

use measure::{Measure, measure};

use crate::{
    Format, Page,
    render::Renderer,
    tree::{Id, Node, ROOT},
};

/// With less prose than this in one place, a page has no article.
const ARTICLE_CHARS: f32 = 200.0;
/// What is left of a paragraph's worth with each wrapper between it and a candidate.
const DECAY: f32 = 0.8;
/// What text other than prose costs a candidate, for each character.
const CLUTTER_COST: f32 = 0.3;
/// A candidate with this share of the best score is taken seriously, whatever its wrappers are called.
const STRONG_SHARE: f32 = 0.6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub text: String,
    /// The page has a body of prose, and `text` is that alone.
    pub is_article: bool,
}

impl Page {
    /// The main content. An article comes without its headline, which [`Page::metadata`] has.
    pub fn content(&self, format: Format) -> Content {
        if self.export_title.is_some() {
            return Content { text: self.whole(format), is_article: false };
        }
        let mut dropped = self.furniture();
        let measures = measure(self, &dropped);
        match self.article(&measures) {
            Some(article) => {
                self.drop_clutter(article, &measures, &mut dropped);
                Content { text: Renderer::new(self, format, &dropped).render(article), is_article: true }
            }
            None => Content { text: self.without_landmarks(format), is_article: false },
        }
    }

    /// Everything that a person can see, navigation included.
    pub fn whole(&self, format: Format) -> String {
        Renderer::new(self, format, &[]).render(ROOT)
    }

    fn without_landmarks(&self, format: Format) -> String {
        let in_content = |id| self.ancestors(id).any(|id| self.nodes[id].is(&["main", "article", "section"]));
        let is_landmark = |id: Id| {
            let node = &self.nodes[id];
            node.tag == "nav" || ((furniture::is_landmark(node) || node.tag == "header") && !in_content(id))
        };
        let dropped: Vec<_> = self.subtree(ROOT).map(is_landmark).collect();
        let text = Renderer::new(self, format, &dropped).render(ROOT);
        if text.is_empty() { self.whole(format) } else { text }
    }

    /// By node: whether it is furniture. A name misleads when the element wraps the content, as `<form>` and
    /// `class="sidebar-layout"` often do, so whatever holds a strong candidate for the article is spared.
    fn furniture(&self) -> Vec<bool> {
        let mut dropped = self.discussion();
        let mut best_within = self.scores(&measure(self, &dropped));
        for id in self.subtree(ROOT).skip(1).rev() {
            let parent = self.nodes[id].parent;
            best_within[parent] = best_within[parent].max(best_within[id]);
        }
        let strong = (best_within[ROOT] * STRONG_SHARE).max(1.0);
        for (id, node) in self.running_text(ROOT) {
            let wraps_content = best_within[id] >= strong && node.tag != "p";
            let wraps_quote = || self.children(id).any(|child| self.nodes[child].tag == "blockquote");
            dropped[id] |= !wraps_content && furniture::is_furniture(node) && !wraps_quote();
        }
        dropped
    }

    /// By node: whether it holds readers' comments on something else.
    fn discussion(&self) -> Vec<bool> {
        let mut found = vec![false; self.nodes.len()];
        let measures = measure(self, &found);
        let headline = self.seen(ROOT).filter(|(_, node)| node.tag == "h1").map(|(id, _)| id).last();
        for (id, node) in self.running_text(ROOT) {
            found[id] = measures[ROOT].prose - measures[id].prose > ARTICLE_CHARS
                && !headline.is_some_and(|headline| self.subtree(id).contains(&headline))
                && furniture::is_discussion(node);
        }
        found
    }

    /// The visible nodes of a subtree, but for the insides of code and of data tables, which are kept whole.
    fn running_text(&self, id: Id) -> impl Iterator<Item = (Id, &Node)> {
        let mut resume = id;
        self.seen(id).filter(move |&(id, node)| {
            let outside = id >= resume;
            if outside && (node.is(&["pre", "code"]) || self.is_data_table(id)) {
                resume = node.end;
            }
            outside
        })
    }

    /// By node: how well it would serve as the article.
    fn scores(&self, measures: &[Measure]) -> Vec<f32> {
        let mut near_prose: Vec<f32> = measures.iter().map(|measure| measure.own_prose).collect();
        for id in self.subtree(ROOT).skip(1).rev() {
            let node = &self.nodes[id];
            // A wrapper that adds nothing, and the parts of running text, put no distance between paragraphs.
            let adds_nothing = measures[id].text == measures[node.parent].text;
            let running =
                !node.is(&["div", "article", "main", "td", "body"]) || measures[id].own_prose == measures[id].prose;
            near_prose[node.parent] += near_prose[id] * if adds_nothing || running { 1.0 } else { DECAY };
        }
        let score = |(near, measure): (f32, &Measure)| near - CLUTTER_COST * (measure.text - measure.prose);
        near_prose.into_iter().zip(measures).map(score).collect()
    }

    fn article(&self, measures: &[Measure]) -> Option<Id> {
        let scores = self.scores(measures);
        let candidates = self.running_text(ROOT).filter(|(_, node)| !node.is(&["", "p", "pre", "table"]));
        let best = candidates.map(|(id, _)| id).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))?;
        let (article, page) = (measures[best], measures[ROOT]);
        let labels_elsewhere = page.labels() - article.labels();
        let stands_out = article.prose >= ARTICLE_CHARS.max(labels_elsewhere) && article.link_density() < 0.4;
        // A list of messages can outweigh the one that is open beside it.
        let is_main_apart = |(id, node): (Id, &Node)| {
            (node.tag == "main" || node.role() == "main")
                && measures[id].text > 0.0
                && !self.subtree(id).contains(&best)
                && !self.subtree(best).contains(&id)
        };
        (stands_out && !self.seen(ROOT).any(is_main_apart)).then_some(best)
    }

    /// Marks what lies inside the article and is no part of its text.
    fn drop_clutter(&self, article: Id, measures: &[Measure], dropped: &mut [bool]) {
        let title = self.metadata().title;
        let is_links = |id: Id| measures[id].prose == 0.0 && measures[id].link_density() > 0.6;
        let has_heading = |id: Id| self.seen(id).any(|(_, node)| node.heading_level().is_some());
        // A few linked headings advertise other pages. Many are the page's own structure, as in a list of results.
        let linked_headings = self.seen(article).filter(|&(id, node)| node.heading_level().is_some() && is_links(id));
        let keep_headings = linked_headings.count() >= 3;
        for (id, node) in self.running_text(article).skip(1) {
            let headline = node.heading_level().is_some() && self.text(id) == title;
            let link_list = node.is_block() && is_links(id) && !(keep_headings && has_heading(id));
            let credited_picture = node.tag == "figure"
                && measures[id].text > 0.0
                && !self.seen(id).any(|(_, inner)| inner.is(&["table", "pre", "blockquote"]));
            dropped[id] |= headline || link_list || credited_picture;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROSE: &str = "The tide turned early on the second day, and the boats that had waited in the roads since dawn \
        came in one after another, low in the water with the best catch that anyone on the quay could remember.";

    fn content(html: &str) -> Content {
        Page::parse(html, "").content(Format::Markdown)
    }

    #[test]
    fn an_article_loses_its_furniture_and_keeps_its_tables_and_code() {
        let found = content(&format!(
            "<title>Tides</title><nav><a href=/>Home</a></nav><form class=sidebar-layout><div><h1>Tides</h1>
            <p class=byline>By the desk<p>{PROSE}<div class=shareBar>Share this</div><ul><li><a href=/x>More news</a></ul>
            <table><tr><th>Port<th class=date>Day<tr><td><a href=/d>Dover</a><td>2</table>
            <pre><span class=comment>// high</span></pre><p>{PROSE}</div></form>
            <div id=comments><p>{PROSE} {PROSE} {PROSE}</div>"
        ));
        let expected = format!("{PROSE}\n\n| Port | Day |\n|---|---|\n| Dover | 2 |\n\n```\n// high\n```\n\n{PROSE}");
        assert_eq!(found, Content { text: expected, is_article: true });
    }

    #[test]
    fn a_page_without_an_article_loses_only_its_landmarks() {
        let found =
            content("<header>Shop</header><main><h1>Cart</h1><a href=/k>Kettle</a></main><footer>Legal</footer>");
        assert_eq!(found, Content { text: "# Cart\n\nKettle".into(), is_article: false });
    }

    #[test]
    fn what_the_page_calls_main_is_never_left_out() {
        let found =
            content(&format!("<div>{}</div><div role=main>Friday suits me</div>", format!("<p>{PROSE}</p>").repeat(4)));
        assert!(!found.is_article && found.text.ends_with("Friday suits me"), "{found:?}");
    }

    #[test]
    fn a_blurb_does_not_stand_for_a_page_of_data() {
        let blurb = format!("<div><p>{PROSE}<p>{PROSE}</div>");
        let cards = "<div>Order 17, shipped</div>".repeat(100);
        assert!(content(&format!("{blurb}<div>{cards}</div>")).text.contains("Order 17"));
        let rows = "<tr><td>Order 17<td>shipped".repeat(100);
        assert!(content(&format!("{blurb}<div><table>{rows}</table></div>")).text.contains("| Order 17 | shipped |"));
    }

    #[test]
    fn results_keep_their_linked_titles_and_threads_their_posts() {
        let result = format!("<div><h3><a href=/r>A result</a></h3><p>{PROSE}</div>");
        assert_eq!(content(&result.repeat(5)).text.matches("### A result").count(), 5);
        let post = format!("<div class=comment><p>{PROSE}</div>");
        assert_eq!(content(&post.repeat(5)).text.matches(PROSE).count(), 5);
    }
}
