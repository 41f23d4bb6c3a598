//! The fixed words of a report, in the language of its question.

use protocol::{
    evidence::Verdict,
    research::{Report, Source, SourceKind},
};

use super::sources::date;
use protocol::text::is_cjk;

pub struct Words {
    pub language: &'static str,
    pub no_model: &'static str,
    pub conflicts: &'static str,
    pub sources: &'static str,
    pub unsupported: &'static str,
    pub stale: &'static str,
    supported_claims: &'static str,
    official: &'static str,
    opinion: &'static str,
    undated: &'static str,
    read: &'static str,
    verified: &'static str,
    number_not_quoted: &'static str,
    quote_not_found: &'static str,
    no_quote: &'static str,
    unknown_evidence: &'static str,
}

const ENGLISH: Words = Words {
    language: "en",
    no_model: "No model wrote this report. It lists the evidence, best first, and draws no conclusion.",
    conflicts: "Figures that disagree",
    sources: "Sources",
    unsupported: "Unsupported",
    stale: "stale",
    supported_claims: "claims have a checked quote",
    official: "official",
    opinion: "user opinion",
    undated: "undated",
    read: "read",
    verified: "quote checked",
    number_not_quoted: "the quote lacks",
    quote_not_found: "the source does not say this",
    no_quote: "no quote given",
    unknown_evidence: "no such source",
};

const CHINESE: Words = Words {
    language: "zh",
    no_model: "本报告未经模型撰写，仅按重要程度列出证据，不作结论。",
    conflicts: "相互矛盾的数据",
    sources: "来源",
    unsupported: "缺乏依据",
    stale: "已过时",
    supported_claims: "条论断的引文已核实",
    official: "官方",
    opinion: "用户观点",
    undated: "日期不明",
    read: "读取于",
    verified: "引文已核实",
    number_not_quoted: "引文中没有",
    quote_not_found: "来源中没有这段话",
    no_quote: "未给出引文",
    unknown_evidence: "来源不存在",
};

pub fn of(question: &str) -> &'static Words {
    if question.contains(is_cjk) { &CHINESE } else { &ENGLISH }
}

impl Words {
    /// The line under the title.
    pub fn byline(&self, report: &Report) -> String {
        let claims: Vec<_> = report.sections.iter().flat_map(|section| &section.claims).collect();
        let supported = claims.iter().filter(|claim| claim.supported).count();
        let written = report
            .model
            .iter()
            .map(|model| format!(" · {model} · {supported}/{} {}", claims.len(), self.supported_claims));
        date(report.created) + &written.collect::<String>()
    }

    pub fn verdict(&self, verdict: &Verdict) -> String {
        match verdict {
            Verdict::Verified => self.verified.into(),
            Verdict::NumberNotQuoted { numbers } => format!("{} {}", self.number_not_quoted, numbers.join(", ")),
            Verdict::QuoteNotFound => self.quote_not_found.into(),
            Verdict::NoQuote => self.no_quote.into(),
            Verdict::UnknownEvidence => self.unknown_evidence.into(),
        }
    }

    pub fn facts(&self, source: &Source) -> String {
        let kind = match source.kind {
            SourceKind::Official => Some(self.official),
            SourceKind::Opinion => Some(self.opinion),
            SourceKind::Other => None,
        };
        let published = source.about.published.as_deref().unwrap_or(self.undated);
        let read = format!("{} {}", self.read, date(source.about.captured));
        let facts = [kind, Some(published), source.stale.then_some(self.stale), Some(&read), Some(&source.about.id)];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// A source's place in the list, counted from 1.
pub fn number_of<'a>(report: &'a Report, evidence_id: &str) -> Option<(usize, &'a Source)> {
    (1..).zip(&report.sources).find(|(_, source)| source.about.id == evidence_id)
}

/// The source's address, if it is one that is safe to link to.
pub fn link(source: &Source) -> Option<String> {
    url::Url::parse(&source.about.url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Into::into)
}
