//! Ranks a view's controls and lines of text for a plain description, such as "the delete button for Kettle".

use protocol::Ref;

use super::terms::{self, terms};
use crate::{
    Role,
    line::{Control, Kind, Line, parents},
    print::{self, Printed},
};

/// How much a word counts where it is found: in a name, in its states, on its line, and above it.
const WEIGHTS: [f32; 4] = [1.0, 0.8, 0.6, 0.45];
/// Matches that score less than this share of the best are not worth listing.
const CUT_OFF: f32 = 0.55;
/// The ranking is sure when the best match has this share of the words, and this lead over the next.
const SURE_COVERAGE: f32 = 0.6;
const SURE_LEAD: f32 = 0.08;
const MAX_QUERY_TERMS: usize = 24;

#[derive(Clone, Debug)]
pub struct Hit {
    /// None for a line of text.
    pub target: Option<Ref>,
    /// The match, and where it is.
    pub printed: Printed,
    /// The index of its line.
    pub line: usize,
    pub score: f32,
}

#[derive(Debug, Default)]
pub struct Ranking {
    /// The best first.
    pub hits: Vec<Hit>,
    /// How many matches there were.
    pub total: usize,
    pub sure: bool,
}

struct Candidate<'a> {
    line: usize,
    control: Option<&'a Control>,
    /// For each term of the query, how well it is matched here.
    matched: Vec<f32>,
    /// The share of the name that the query accounts for.
    precision: f32,
}

struct Query {
    terms: Vec<(String, &'static [&'static str])>,
    roles: Vec<Role>,
    place: Option<isize>,
}

impl Query {
    fn new(text: &str, page: &str) -> Self {
        let mut words = terms(text);
        words.truncate(MAX_QUERY_TERMS);
        // "First name" is a name, and "first result" a place.
        let is_literal =
            |at: usize| words.get(at + 1).is_some_and(|next| page.contains(&format!("{} {next}", words[at])));
        let place =
            (0..words.len()).find(|at| words.len() > 1 && terms::ordinal(&words[*at]).is_some() && !is_literal(*at));
        let place = place.and_then(|at| terms::ordinal(&words.remove(at)));
        let roles = words.iter().flat_map(|word| terms::roles(word)).copied().collect();
        let words = terms::without_stop_words(&words);
        Self { terms: words.into_iter().map(|word| (word.clone(), terms::synonyms(&word))).collect(), roles, place }
    }

    /// How well each term is matched in `text`, and the share of the text that they match.
    fn against(&self, text: &str) -> (Vec<f32>, f32) {
        let words = terms(text);
        let mut matched = vec![0.0_f32; self.terms.len()];
        let mut covered = 0.0;
        for word in &words {
            let mut best = 0.0_f32;
            for (matched, (term, synonyms)) in matched.iter_mut().zip(&self.terms) {
                let likeness = terms::likeness(term, synonyms, word);
                (*matched, best) = (matched.max(likeness), best.max(likeness));
            }
            covered += best;
        }
        (matched, covered / words.len().max(1) as f32)
    }
}

fn blend(into: &mut [f32], matched: &[f32], weight: f32) {
    into.iter_mut().zip(matched).for_each(|(into, matched)| *into = into.max(matched * weight));
}

/// The lines that say where each line is: its containers, and its heading.
struct Context {
    parents: Vec<Option<usize>>,
    headings: Vec<Option<usize>>,
}

impl Context {
    fn new(lines: &[Line]) -> Self {
        let mut heading = None;
        let latest = |(at, line): (usize, &Line)| {
            heading = heading.filter(|it: &usize| lines[*it].depth <= line.depth);
            let above = heading;
            heading = matches!(line.kind, Kind::Heading(_)).then_some(at).or(heading);
            above
        };
        Self { parents: parents(lines), headings: lines.iter().enumerate().map(latest).collect() }
    }

    fn of(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[line], |parent| self.parents[*parent]).chain(self.headings[line])
    }
}

fn candidates<'a>(lines: &'a [Line], texts: &[String], query: &Query, context: &Context) -> Vec<Candidate<'a>> {
    let by_line: Vec<_> = texts.iter().map(|text| query.against(text)).collect();
    let mut candidates = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.kind != Kind::Note) {
        let mut around = vec![0.0; query.terms.len()];
        context.of(at).for_each(|above| blend(&mut around, &by_line[above].0, WEIGHTS[3]));
        let controls: Vec<_> = line.controls().map(|control| (control, print::control(control).text)).collect();
        let is_prose = controls.iter().map(|(_, text)| text.len() + 1).sum::<usize>() + 8 < texts[at].len();
        if controls.is_empty() || (is_prose && line.kind != Kind::Row) {
            let mut matched = around.clone();
            blend(&mut matched, &by_line[at].0, 0.9);
            if by_line[at].1 > 0.0 && line.kind != Kind::Container {
                candidates.push(Candidate { line: at, control: None, matched, precision: by_line[at].1 });
            }
        }
        if is_prose {
            blend(&mut around, &by_line[at].0, WEIGHTS[2]);
        } else if at > 0 && !lines[at - 1].has_ref() {
            // Text just above a control often labels it.
            blend(&mut around, &by_line[at - 1].0, WEIGHTS[3]);
        }
        for (control, text) in controls {
            let (mut matched, precision) = query.against(&control.name);
            blend(&mut matched, &query.against(&text).0, WEIGHTS[1]);
            let by_role = |(term, _): &(String, _)| {
                terms::roles(term).contains(&control.role) || (term == "search" && control.role == Role::Searchbox)
            };
            blend(&mut matched, &query.terms.iter().map(|term| f32::from(by_role(term))).collect::<Vec<_>>(), 1.0);
            if matched.iter().any(|it| *it > 0.0) || is_prose {
                blend(&mut matched, &around, 1.0);
                candidates.push(Candidate { line: at, control: Some(control), matched, precision });
            }
        }
    }
    candidates
}

pub fn rank(lines: &[Line], description: &str, limit: usize) -> Ranking {
    let texts: Vec<_> = lines.iter().map(|line| print::body(line).text).collect();
    let query = Query::new(description, &texts.join("\n").to_lowercase());
    let context = Context::new(lines);
    let candidates = candidates(lines, &texts, &query, &context);
    // Rare words count for more. A word for a role counts least, since people are loose with those.
    let weight = |(at, (term, _)): (usize, &(String, _))| {
        let found = candidates.iter().filter(|it| it.matched[at] >= WEIGHTS[2]).count();
        if terms::roles(term).is_empty() { 1.0 + 1.0 / (1.0 + found as f32).sqrt() } else { 0.5 }
    };
    let weights: Vec<f32> = query.terms.iter().enumerate().map(weight).collect();
    let named = weights.iter().any(|weight| *weight >= 1.0);
    let coverage = |it: &Candidate<'_>| {
        it.matched.iter().zip(&weights).map(|(a, b)| a * b).sum::<f32>() / weights.iter().sum::<f32>()
    };
    let score = |it: &Candidate<'_>| {
        let unwanted_text = it.control.is_none() && !query.roles.is_empty();
        coverage(it) * (0.8 + 0.2 * it.precision) * if unwanted_text { 0.7 } else { 1.0 }
    };
    let says_something = |it: &&Candidate<'_>| {
        it.matched.iter().zip(&weights).any(|(matched, weight)| *matched > 0.0 && (*weight >= 1.0 || !named))
    };
    let mut scored: Vec<_> = candidates.iter().filter(says_something).map(|it| (score(it), it)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    scored.retain(|(score, _)| *score >= best * CUT_OFF);

    let mut tied = scored.iter().take_while(|(score, _)| *score > best - SURE_LEAD).count();
    if let Some(place) = query.place {
        scored[..tied].sort_by_key(|(_, it)| it.line);
        if let Some(at) = usize::try_from(place).ok().or(tied.checked_sub(1)).filter(|at| *at < tied) {
            scored[..=at].rotate_right(1);
            tied = 1;
        }
    }
    let hit = |(score, it): &(f32, &Candidate<'_>)| Hit {
        target: it.control.and_then(|control| control.target),
        printed: describe(lines, it, &query, &context),
        line: it.line,
        score: *score,
    };
    let sure = tied == 1 && scored.first().is_some_and(|(_, it)| coverage(it) >= SURE_COVERAGE);
    Ranking { hits: scored.iter().take(limit).map(hit).collect(), total: scored.len(), sure }
}

fn describe(lines: &[Line], candidate: &Candidate<'_>, query: &Query, context: &Context) -> Printed {
    let line = &lines[candidate.line];
    let mut text = match candidate.control {
        Some(control) if line.kind == Kind::Row => {
            print::control(control).then(" in ").then(print::body(line).clip(160))
        }
        Some(control) => print::control(control).clip(300),
        None => around_match(&print::body(line), query),
    };
    let nearest = context.parents[candidate.line].into_iter().chain(context.headings[candidate.line]).max();
    if let Some(above) = nearest.map(|above| print::body(&lines[above])) {
        text.push(" · under ");
        text.push(above.slice(0..above.text.trim_end_matches(':').len()).clip(60));
    }
    text
}

/// The stretch of a long line that starts a little before the word that best matches the query.
fn around_match(line: &Printed, query: &Query) -> Printed {
    const WORDS: usize = 40;
    let words: Vec<_> = line.text.split(' ').collect();
    let strength = |start: &usize| {
        (query.against(&words[*start..words.len().min(start + WORDS / 2)].join(" ")).0.iter().sum::<f32>() * 10.0)
            as u32
    };
    let best = (0..words.len()).step_by(WORDS / 4).take(2_000).rev().max_by_key(strength).unwrap_or(0);
    let start = if words.len() <= WORDS { 0 } else { best.saturating_sub(WORDS / 4) };
    let end = words.len().min(start + WORDS);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let offset = |count: usize| words[..count].iter().map(|word| word.len() + 1).sum::<usize>();
    let stretch = line.slice(offset(start)..offset(end) - 1).clip(600);
    Printed::from(ellipsis(start > 0)).then(stretch).then(ellipsis(end < words.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::walk::fake::lines_of;

    const PAGE: &str = "<header><a href=/>Home</a> <a href=/>Sign in</a> <a href=/>Basket</a>
        <input type=search title=Products></header>
        <main><h1>Your order</h1><p>Delivery is free over £40, see the <a href=/>terms</a>.</p>
        <table><tr><td>Kettle<td><button>Remove</button><tr><td>Toaster<td><button>Remove</button></table>
        <input title='First name'><input title='Last name'>Voucher code<input>
        <select title=Country><option selected>France<option>Japan</select></main>
        <footer><a href=/>Home</a> <a href=/>设置中心</a></footer>";

    fn find(description: &str) -> Ranking {
        rank(&lines_of(PAGE), description, 5)
    }

    #[test]
    fn descriptions_find_their_control() {
        let cases = [
            ("login link", 2),
            ("shopping cart", 3),
            ("the search box", 4),
            ("terms link", 5),
            ("delete button for the toaster", 7),
            ("first remove button", 6),
            ("last remove button", 7),
            ("last name", 9),
            ("voucher field", 10),
            ("contry dropdown", 11),
            ("home link in the footer", 12),
            ("设置", 13),
        ];
        for (description, number) in cases {
            let hits = find(description).hits;
            assert_eq!(hits.first().and_then(|hit| hit.target), Some(Ref(number)), "{description}: {hits:#?}");
        }
    }

    #[test]
    fn a_stop_word_can_be_a_name() {
        let page = lines_of("<input title=From><input title=To><button>Send</button>");
        for (description, number) in [("the To field", 2), ("from field", 1), ("the button on the page", 3)] {
            let ranking = rank(&page, description, 5);
            assert!(ranking.sure && ranking.hits[0].target == Some(Ref(number)), "{description}: {ranking:#?}");
        }
    }

    #[test]
    fn a_question_finds_its_subject_and_not_its_grammar() {
        let page = lines_of(
            "<h1>Acme</h1><table><tr><td>Founded<td>1998</table><h1>Products</h1>Acme was small when it sold anvils.",
        );
        assert!(rank(&page, "when was Acme founded", 5).hits[0].printed.text.starts_with("| Founded"));
    }

    #[test]
    fn is_sure_only_of_a_clear_winner() {
        assert!(find("first name").sure && find("remove toaster").sure);
        assert!(!find("remove button").sure && !find("where to enter a discount").sure);
    }

    #[test]
    fn finds_text_and_nothing_where_there_is_nothing() {
        assert!(find("free delivery").hits[0].printed.text.starts_with("Delivery is free over £40"));
        assert!(find("giraffe button").hits.is_empty() && find("?!").hits.is_empty());
    }
}
