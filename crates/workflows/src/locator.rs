//! Describing an element so that it can be found again, and finding it.
//!
//! Nothing is scored. An element either meets the whole description or does not, and two that do are not told apart.

use std::collections::HashSet;

use protocol::{
    page::steps::{Place, Ring, Sighting},
    workflows::Locator,
};

use crate::template::ANY_TEXT;

/// A ring with more texts than this is a page or a section, and says little of one element.
const CARD_TEXTS: usize = 6;
const MAX_NEAR: usize = 8;
const MAX_BESIDE: usize = 4;
/// A shorter word after a number is its unit, and `250 g` names a product.
const MIN_COUNTED_CHARS: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Found<'a, T> {
    One(&'a T),
    None,
    Several(usize),
}

/// The one of `candidates` that `locator` describes. They all have its role and name.
pub fn find<'a, T>(locator: &Locator, candidates: &'a [T], place: impl Fn(&T) -> &Place) -> Found<'a, T> {
    let fitting: Vec<_> = candidates.iter().filter(|candidate| fits(locator, place(candidate))).collect();
    match fitting[..] {
        [] => Found::None,
        [first, ref others @ ..] if others.iter().all(|other| same_link(place(first), place(other))) => {
            Found::One(first)
        }
        _ => Found::Several(fitting.len()),
    }
}

fn same_link(one: &Place, other: &Place) -> bool {
    !one.href.is_empty() && one.href == other.href
}

fn fits(locator: &Locator, place: &Place) -> bool {
    let agrees = |wanted: &Option<String>, found: &str| wanted.as_ref().is_none_or(|wanted| says(found, wanted));
    agrees(&locator.within, &place.within)
        // A new wrapper around a heading and its subtitle takes the heading from what follows it.
        && (agrees(&locator.heading, &place.heading) || agrees(&locator.heading, &place.above) && !place.above.is_empty())
        && agrees(&locator.after, &place.after)
        && agrees(&locator.shows, &place.shows)
        && is_among(locator, place)
}

fn says(found: &str, wanted: &str) -> bool {
    if !wanted.contains(ANY_TEXT) {
        return same(wanted, found);
    }
    let parts: Vec<_> = wanted.split(ANY_TEXT).map(str::to_lowercase).collect();
    catalog::adapters::fits(&parts, &found.to_lowercase())
}

/// Whether the element stands among the locator's texts and labels. The search ends with the first ring that holds
/// a strange text: from there on the element belongs to something else, such as another row.
pub fn is_among(locator: &Locator, place: &Place) -> bool {
    let has = |texts: &[String], wanted: &str| texts.iter().any(|text| says(text, wanted));
    let is_strange = |text: &String| !is_fickle(text) && !locator.near.iter().any(|wanted| says(text, wanted));
    let last = place.rings.iter().position(|ring| ring.texts.iter().any(is_strange));
    let rings = &place.rings[..last.map_or(place.rings.len(), |last| last + 1)];
    let beside = |label: &String| rings.iter().any(|ring| has(&ring.labels, label));
    let own_rings = || place.rings.iter().filter(|ring| ring.in_card);
    let in_row = |text: &String| own_rings().any(|ring| has(&ring.texts, text) || has(&ring.labels, text));
    locator.row.iter().all(in_row)
        && locator.near.iter().all(|text| rings.iter().any(|ring| has(&ring.texts, text)))
        && (locator.beside.is_empty() || locator.beside.iter().any(beside))
}

/// Whether the element's own row has some of the locator's texts. It may show the others under the pointer.
pub fn may_fit_when_hovered(locator: &Locator, place: &Place) -> bool {
    let mut texts = place.rings.iter().filter(|ring| ring.in_card).flat_map(|ring| &ring.texts);
    texts.any(|text| locator.near.iter().any(|wanted| same(wanted, text)))
}

/// Whether, of the sighted element and its twins, the locator fits that element alone.
pub fn is_unique(locator: &Locator, Sighting { place, twins, .. }: &Sighting) -> bool {
    fits(locator, place) && !twins.iter().any(|twin| fits(locator, twin) && !same_link(place, twin))
}

/// A description of the sighted element, which [`is_unique`] if any is. `is_typed` knows the texts that repeat a
/// typed value: the rest of such a row is that value's data, and will differ with it.
pub fn describe(sighting: &Sighting, is_typed: &dyn Fn(&str) -> bool) -> Locator {
    let Sighting { role, name, place, twins, .. } = sighting;
    let bare = Locator {
        role: role.clone(),
        name: name.clone(),
        within: Some(place.within.clone()),
        heading: Some(place.heading.clone()).filter(|heading| !heading.is_empty()),
        ..Locator::default()
    };
    let least = rings_of_its_own(place);
    let with = |rings, fickle| with_rings(bare.clone(), &place.rings[..rings], fickle, twins, is_typed);
    let plain = with(least, false);
    let own_rings = || place.rings.iter().filter(|ring| ring.in_card && (place.in_item || !twins.is_empty()));
    let in_row = |text: &String| Locator { row: Some(text.clone()), ..bare.clone() };
    let by_row = own_rings().flat_map(|ring| &ring.texts).filter(|text| is_typed(text)).map(in_row);
    // What tells a link's row from the others is often another link.
    let by_label = own_rings().flat_map(|ring| &ring.labels).filter(|label| !is_fickle(label)).map(in_row);
    let any_shows = Some(place.shows.clone()).filter(|shows| !shows.is_empty());
    // The name under which a form sends a field may count its rows, so any text around the field comes first.
    let shows = any_shows.clone().filter(|_| !["textbox", "searchbox", "spinbutton"].contains(&role.as_str()));
    // On the page of a record that a value chooses, the texts around a control are that record's.
    let is_on_record = !place.in_item && is_typed(&place.heading);
    let on_record = [Locator { shows: shows.clone(), ..bare.clone() }, bare.clone()];
    let on_record = on_record.into_iter().skip(twins.is_empty().into()).filter(|_| is_on_record);
    let first = on_record.chain([plain.clone(), Locator { shows: shows.clone(), ..plain.clone() }]);
    let wider = [false, true].into_iter().flat_map(|fickle| (least..=place.rings.len()).map(move |n| (n, fickle)));
    let last_resorts = [
        Locator { heading: Some(place.heading.clone()), ..plain.clone() },
        Locator { shows: any_shows.clone(), ..plain.clone() },
        Locator { after: Some(place.after.clone()), shows: any_shows, ..plain.clone() },
        // Two rows can share the typed value.
        with_rings(bare.clone(), &place.rings[..least], true, twins, &|_| false),
    ];
    let mut attempts =
        by_row.chain(first).chain(wider.map(|(rings, fickle)| with(rings, fickle))).chain(by_label).chain(last_resorts);
    let exact = attempts.find(|locator| is_unique(locator, sighting)).unwrap_or(plain);
    let mut loose = exact.clone();
    // The texts of a row are its record's, and the one before the row is not.
    loose.near.iter_mut().filter(|_| !place.in_item).chain(&mut loose.after).for_each(allow_any_count);
    if is_unique(&loose, sighting) { loose } else { exact }
}

/// A toolbar says how many items its list has, as in `7 items`, and the next run will have another number.
fn allow_any_count(text: &mut String) {
    if let Some((count, what)) = text.split_once(' ')
        && count.replace([',', '.'], "").parse::<u32>().is_ok()
        && what.chars().count() >= MIN_COUNTED_CHARS
        && what.chars().all(char::is_alphabetic)
    {
        *text = format!("{ANY_TEXT} {what}");
    }
}

/// For what is read, or leads to a next page: the texts around it are the very data that will differ.
pub fn describe_briefly(sighting: &Sighting) -> Locator {
    let Sighting { role, name, place, .. } = sighting;
    let bare =
        Locator { role: role.clone(), name: name.clone(), within: Some(place.within.clone()), ..Locator::default() };
    let headed = Locator { heading: Some(place.heading.clone()), ..bare.clone() };
    let brief = [bare, headed].into_iter().find(|locator| is_unique(locator, sighting));
    brief.unwrap_or_else(|| describe(sighting, &|_| false))
}

/// How many rings say what the element is about. They are recorded even when it has no twin, or a later page
/// that holds only another row's button would pass.
fn rings_of_its_own(place: &Place) -> usize {
    let (mut texts, mut labels) = (0, 0);
    let mut is_own = |ring: &&Ring| {
        let more = ring.texts.iter().filter(|text| !is_fickle(text)).count();
        let own = match (place.in_item, ring.outside) {
            (true, outside) => !outside && texts < MAX_NEAR,
            (false, outside) => texts == 0 && (labels == 0 || !outside && more <= CARD_TEXTS),
        };
        (texts, labels) = (texts + more, labels + ring.labels.len());
        own
    };
    place.rings.iter().take_while(&mut is_own).count()
}

fn with_rings(
    bare: Locator,
    rings: &[Ring],
    fickle: bool,
    twins: &[Place],
    is_typed: &dyn Fn(&str) -> bool,
) -> Locator {
    let Some((last, inner)) = rings.split_last() else { return bare };
    let texts = |ring: &Ring| ring.texts.iter().filter(|text| fickle || !is_fickle(text)).cloned().collect::<Vec<_>>();
    let mut outer = texts(last);
    if outer.iter().any(|text| is_typed(text)) {
        outer.retain(|text| is_typed(text));
    } else if last.texts.len() > CARD_TEXTS {
        let shared =
            |text: &String| twins.iter().filter(|twin| twin.rings.iter().any(|r| r.texts.contains(text))).count();
        outer.sort_by_cached_key(shared);
        // Of a long page, one text is a landmark. More would only be more that can change.
        outer.truncate(if twins.is_empty() && last.texts.len() > 2 * MAX_NEAR { 1 } else { MAX_NEAR });
    }
    let mut said = HashSet::new();
    let near: Vec<_> =
        outer.into_iter().chain(inner.iter().flat_map(texts)).filter(|text| said.insert(text.clone())).collect();
    let labels = rings.iter().flat_map(|ring| ring.labels.iter().cloned());
    Locator { beside: labels.take(if near.is_empty() { MAX_BESIDE } else { 0 }).collect(), near, ..bare }
}

/// Separators, row numbers and ages, which change while the thing stays the same.
fn is_fickle(text: &str) -> bool {
    let is_small_number = text.len() <= 3 && text.trim_end_matches('.').parse::<u8>().is_ok_and(|number| number < 100);
    !text.chars().any(char::is_alphanumeric) || is_small_number || is_age(text)
}

pub fn is_age(text: &str) -> bool {
    text.ends_with(" ago") || ["now", "just now", "yesterday"].iter().any(|age| text.eq_ignore_ascii_case(age))
}

/// Equal but for case and a count in brackets, as in `Inbox (3)`.
fn same(one: &str, other: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let counted = text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("));
        let counted = counted.filter(|(_, count)| count.len() <= 3 && count.parse::<u16>().is_ok());
        counted.map_or(text, |(name, _)| name).chars().flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Rings apart by `|`, their texts by commas, and labels marked with `@`.
    fn place(rings: &str) -> Place {
        let ring = |ring: &str| Ring {
            texts: ring.split(',').filter(|text| !text.starts_with('@')).map(Into::into).collect(),
            labels: ring.split(',').filter_map(|text| text.strip_prefix('@')).map(Into::into).collect(),
            ..Ring::default()
        };
        Place { rings: rings.split('|').filter(|ring| !ring.is_empty()).map(ring).collect(), ..Place::default() }
    }

    fn record(own: Place, twins: &[Place]) -> Locator {
        describe(&Sighting { place: own, twins: twins.to_vec(), ..Sighting::default() }, &|text| text == "typed")
    }

    fn pick(locator: &Locator, candidates: &[&str]) -> Result<usize, usize> {
        let candidates: Vec<_> = candidates.iter().map(|rings| place(rings)).enumerate().collect();
        match find(locator, &candidates, |(_, place)| place) {
            Found::One((index, _)) => Ok(*index),
            Found::None => Err(0),
            Found::Several(count) => Err(count),
        }
    }

    #[test]
    fn a_row_is_found_in_any_order_and_never_mistaken_for_another() {
        let locator = record(place("In stock|1,Kettle,2 days ago"), &[place("In stock|2,Toaster")]);
        assert_eq!(locator.near, ["Kettle", "In stock"]);
        assert_eq!(pick(&locator, &["In stock|1,Toaster", "In stock|2,Kettle,New,3 days ago"]), Ok(1));
        assert_eq!(pick(&locator, &["In stock|Toaster|Kettle,Sold out"]), Err(0), "the row has lost its button");
        assert_eq!(pick(&locator, &["In stock|Kettle", "In stock|Kettle"]), Err(2));
    }

    #[test]
    fn an_only_row_is_not_taken_for_a_later_only_row() {
        let locator = record(place("@Edit|Alice,Admin|People"), &[]);
        assert_eq!(pick(&locator, &["@Edit|Bob,Admin|People,Alice"]), Err(0));
        assert_eq!(pick(&locator, &["@Edit|Bob,Admin", "@Edit|Admin,Alice"]), Ok(1));
    }

    #[test]
    fn a_field_is_known_by_its_form() {
        let locator = record(place("@Name,@Send"), &[]);
        assert_eq!(pick(&locator, &["Get our news,@Join|@Name", "@Name|@Send"]), Ok(1));
        assert_eq!(pick(&locator, &["Get our news,@Join|@Name"]), Err(0));
        let elsewhere = [Place { within: "dialog Offer".into(), ..place("@Name,@Send") }];
        assert_eq!(find(&locator, &elsewhere, |place| place), Found::None);
    }

    #[test]
    fn numbers_and_the_text_before_are_last_resorts() {
        assert_eq!(record(place("Seat,7"), &[place("Seat,8")]).near, ["Seat", "7"]);
        let after = |text: &str| Place { after: text.into(), ..place("") };
        assert_eq!(record(after("Kettle"), &[after("Toaster")]).after.as_deref(), Some("Kettle"));
    }

    #[test]
    fn the_row_of_a_typed_value_is_known_by_that_value_alone() {
        assert_eq!(record(place("typed,London,£4"), &[]).near, ["typed"]);
    }

    #[test]
    fn menus_without_names_are_told_apart_by_what_they_show() {
        let menu = |shows: &str| Place { shows: shows.into(), ..place("No label,No milestone") };
        let locator = record(menu("Labels"), &[menu("Milestone")]);
        assert_eq!(locator.shows.as_deref(), Some("Labels"));
        assert_eq!(find(&locator, &[menu("Milestone")], |place| place), Found::None);
    }

    #[test]
    fn a_row_that_is_known_by_one_text_may_hold_anything_else() {
        let row = |rings: &str, own: usize| {
            let mut place = Place { in_item: true, ..place(rings) };
            place.rings.iter_mut().take(own).for_each(|ring| ring.in_card = true);
            place
        };
        let locator = record(row("Draft|typed,London", 2), &[]);
        assert_eq!((locator.row.as_deref(), locator.near.len()), (Some("typed"), 0));
        assert!(fits(&locator, &row("Sent|Oslo,typed", 2)));
        assert!(!fits(&locator, &row("Sent|Oslo|typed", 2)), "that text is in another row");
    }

    #[test]
    fn a_count_beside_a_toolbar_may_differ_unless_it_tells_twins_apart() {
        let locator = record(place("7 items,now"), &[]);
        assert_eq!(pick(&locator, &["1,204 items"]), Ok(0));
        assert_eq!(pick(&locator, &["7 orders"]), Err(0));
        assert_eq!(record(place("2 seats"), &[place("4 seats")]).near, ["2 seats"]);
        assert_eq!(record(place("250 g"), &[]).near, ["250 g"]);
        assert_eq!(record(Place { in_item: true, ..place("2 seats") }, &[]).near, ["2 seats"]);
        let after = |text: &str| Place { after: text.into(), in_item: true, ..place("") };
        assert_eq!(record(after("4 items"), &[after("Kettle")]).after.as_deref(), Some("{{*}} items"));
    }

    #[test]
    fn on_the_page_of_a_typed_record_only_a_row_keeps_its_texts() {
        let on_record = |shows: &str, rings| Place { heading: "typed".into(), shows: shows.into(), ..place(rings) };
        let locator = record(on_record("Owner", "Ann"), &[on_record("Stage", "Draft")]);
        assert_eq!((locator.shows.as_deref(), locator.near.len()), (Some("Owner"), 0));
        assert_eq!(record(Place { in_item: true, ..on_record("", "Kettle") }, &[]).near, ["Kettle"]);
    }

    #[test]
    fn the_name_that_a_form_sends_tells_fields_apart_only_where_no_text_does() {
        let field = |sent_as: &str, rings| Place { shows: sent_as.into(), ..place(rings) };
        let described = |place, twin| {
            describe(&Sighting { role: "spinbutton".into(), place, twins: vec![twin], ..Sighting::default() }, &|_| {
                false
            })
        };
        assert_eq!(described(field("price", "Kettle"), field("stock", "Kettle")).shows.as_deref(), Some("price"));
        let in_rows = described(field("count-0", "Count|Kettle"), field("count-1", "Count|Toaster"));
        assert_eq!((in_rows.shows, in_rows.near), (None, vec!["Kettle".into(), "Count".into()]));
    }

    #[test]
    fn links_to_one_address_are_one_target() {
        let link = Place { href: "https://a.example/".into(), ..place("") };
        assert!(matches!(find(&Locator::default(), &[link.clone(), link], |place| place), Found::One(_)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn on_the_recorded_page_no_other_element_is_picked(
            all in prop::collection::vec("([a-d1](,@?[a-d]){0,9}\\|){0,3}", 1..5),
        ) {
            let twins: Vec<_> = all[1..].iter().map(|rings| place(rings)).collect();
            let picked = pick(&record(place(&all[0]), &twins), &all.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(matches!(picked, Ok(0) | Err(2..)), "{picked:?}");
        }
    }
}
