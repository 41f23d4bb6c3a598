//! Writing CSV that is safe to open in a spreadsheet.

/// Put this before the text of a file, or Excel reads UTF-8 as the local code page.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `rows` as RFC 4180 text. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn write(rows: &[Vec<String>]) -> String {
    rows.iter().map(|row| row.iter().map(|text| cell(text)).collect::<Vec<_>>().join(",") + "\r\n").collect()
}

fn cell(text: &str) -> String {
    let guard = if is_formula(text) { "'" } else { "" };
    // Semicolons and tabs separate cells in some locales, where they could start a formula in mid-cell.
    if text.contains(['"', ',', ';', '\t', '\r', '\n']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// Spreadsheets skip leading space and accept full-width signs.
fn is_formula(text: &str) -> bool {
    let trimmed = text.trim_start();
    match trimmed.strip_prefix(['+', '-']) {
        Some(rest) => !rest.is_empty() && !is_amount(rest) && !is_phone_number(trimmed),
        None => text.starts_with(['\t', '\r']) || trimmed.starts_with(['=', '@', '＝', '＋', '－', '＠']),
    }
}

/// Such as `$0.50` or `5 °C`. With no operator, bracket or name of a cell, it can call and fetch nothing.
fn is_amount(text: &str) -> bool {
    let number = text.trim_start_matches(['$', '€', '£', '¥', '₹', '₩', ' ']);
    let unit = number.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '.' | ','));
    unit.len() < number.len() && unit.chars().all(|c| c.is_alphabetic() || "%°$€£¥₹₩ ".contains(c))
}

fn is_phone_number(text: &str) -> bool {
    let is_part = |c: char| c.is_ascii_digit() || " ()-.".contains(c);
    text.strip_prefix('+').is_some_and(|number| number.chars().all(is_part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_only_what_needs_it() {
        let row = ["plain", "a,b", "say \"hi\"", "two\nlines", "a;=1", ""].map(String::from).to_vec();
        assert_eq!(write(&[row]), "plain,\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",\"a;=1\",\r\n");
    }

    #[test]
    fn formulas_become_text_and_numbers_stay() {
        for text in
            ["=1+1", " =A1", "@SUM(A1)", "+cmd|x", "-2+3", "＝1", "-A1", "-$A$1", "-1+cmd|x", "-1 SUM(A1)", "+SUM(1)"]
        {
            assert_eq!(cell(text), format!("'{text}"));
        }
        for text in ["-12.5", "+3%", "-", "a=b", "-$0.50", "-5 °C", "-1 234 €", "+44 20 7946 0958", "+1 (555) 010-0199"]
        {
            assert_eq!(cell(text), text);
        }
        assert_eq!(cell("-1 234,50 €"), "\"-1 234,50 €\"");
    }
}
