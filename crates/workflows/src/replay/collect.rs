//! Reading values and lists into a replay's results.

use std::collections::HashSet;

use gate::Cx;
use protocol::{
    Code, Result, bail, error,
    ids::TOP_FRAME,
    page::steps::ReadList,
    workflows::{Clicking, Collected, List, Locator},
};

use super::{ACT, EFFECT_MS, LOOK, PAGE_MS, Replay, TARGET_MS, click, pauses, target::Miss};
use crate::template;

const MAX_PAGES: usize = 500;
const MAX_ROWS: usize = 20_000;

type Cells = Vec<Vec<String>>;

#[derive(Default)]
pub struct Results {
    /// By column.
    values: Vec<(String, String)>,
    lists: Collected,
}

impl Results {
    fn add_rows(&mut self, list: &List, rows: &[Vec<String>]) {
        let Collected { columns, rows: all } = &mut self.lists;
        for column in &list.columns {
            if !columns.contains(&column.name) {
                columns.push(column.name.clone());
            }
        }
        let places: Vec<_> = columns.iter().map(|name| list.columns.iter().position(|own| own.name == *name)).collect();
        let cell = |row: &Vec<String>, place: &Option<usize>| row.get((*place)?).cloned();
        all.extend(rows.iter().map(|row| places.iter().map(|place| cell(row, place).unwrap_or_default()).collect()));
    }

    /// Each value stands beside every row of the lists.
    pub fn into_collected(self) -> Collected {
        let Collected { columns: listed, mut rows } = self.lists;
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (name, value) in self.values {
            let is_taken = columns.contains(&name) || listed.contains(&name);
            columns.push(if is_taken { format!("{name} {}", columns.len() + 1) } else { name });
            values.push(value);
        }
        columns.extend(listed);
        if rows.is_empty() && !values.is_empty() {
            rows.push(Vec::new());
        }
        for row in &mut rows {
            row.splice(..0, values.iter().cloned());
            row.resize(columns.len(), String::new());
        }
        Collected { columns, rows }
    }
}

impl Replay<'_> {
    pub(super) async fn read(&mut self, index: usize, column: String) -> Result<()> {
        let found = self.target(index).await?.ok_or_else(|| error!(InvalidArgument, "It needs a target."))?;
        let value = gate::scrub(self.env, &found.place.value).await;
        self.seen = format!("{column}: {}", protocol::text::clip(&value, 200));
        self.results.values.push((column, value));
        Ok(())
    }

    /// The rows of the pages before a failure stay in the results.
    pub(super) async fn collect(&mut self, list: &List, pager: Option<&Locator>) -> Result<()> {
        let Some(mut rows) = self.await_rows(list, &[], TARGET_MS).await? else {
            bail!(NotFound, "The page does not show the list, or the list has no rows.");
        };
        self.results.add_rows(list, &rows);
        let (mut count, mut earlier) = (rows.len(), HashSet::from([rows.clone()]));
        let pager = pager.map(|pager| template::fill_locator(pager, self.values));
        while let Some(pager) = &pager {
            let pages = earlier.len();
            let next = match self.find_now(pager).await? {
                Ok(next) if !next.place.disabled => next,
                Ok(_) | Err(Miss::None(_)) => break,
                Err(several) => return Err(several.into()),
            };
            if pages == MAX_PAGES || count >= MAX_ROWS {
                bail!(
                    LimitExceeded,
                    "The list goes on after {count} rows on {pages} pages. Narrow it, and collect it in parts."
                );
            }
            self.with(ACT, async |cx| click(cx, &next.pick(), &Clicking::default()).await).await?;
            let more = self.await_rows(list, &rows, EFFECT_MS).await?;
            let Some(more) = more.filter(|more| earlier.insert(more.clone())) else {
                bail!(
                    NotApplied,
                    "After page {pages}, {pager} showed no new rows. The {count} collected may not be all."
                );
            };
            // "Load more" keeps the rows that were there.
            let new = more.strip_prefix(&rows[..]).unwrap_or(&more);
            self.results.add_rows(list, new);
            count += new.len();
            rows = more;
        }
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        self.seen = format!("{count} row{} on {} page{}", plural(count), earlier.len(), plural(earlier.len()));
        Ok(())
    }

    /// The list's rows, once it has some, they differ from `old`, and they have stopped changing.
    async fn await_rows(&self, list: &List, old: &[Vec<String>], patience_ms: u64) -> Result<Option<Cells>> {
        let (mut pauses, mut last) = (pauses(self.env.now() + patience_ms), Vec::new());
        loop {
            let rows = match self.with(LOOK, async |cx| read_list(cx, list).await).await {
                Err(fault) if fault.code == Code::PageGone => Vec::new(),
                rows => rows?,
            };
            let is_new = !rows.is_empty() && rows != old;
            if is_new && rows == last || !pauses(self.env).await {
                return Ok(is_new.then_some(rows));
            }
            last = rows;
        }
    }
}

/// From the first frame that has the list.
async fn read_list(cx: &Cx, list: &List) -> Result<Cells> {
    let mut frames = cx.env.ports.pages.frames(cx.tab()?).await?;
    frames.sort_by_key(|frame| frame.id != TOP_FRAME);
    for frame in frames {
        if frame.id != TOP_FRAME && !cx.may_show(&frame).await {
            continue;
        }
        let mut rows = match cx.page_within(PAGE_MS, &frame, &ReadList { list: list.clone() }).await {
            Err(fault) if frame.id != TOP_FRAME && fault.code == Code::RestrictedPage => continue,
            rows => rows?,
        };
        for cell in rows.iter_mut().flatten() {
            *cell = gate::scrub(&cx.env, cell).await;
        }
        if !rows.is_empty() {
            return Ok(rows);
        }
    }
    Ok(Vec::new())
}
