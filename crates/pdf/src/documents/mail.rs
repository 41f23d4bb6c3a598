//! An email: its headers, its text and the names of its attachments.

use mail_parser::{Address, MessageParser, MimeHeaders};

use super::Unreadable;

pub fn markdown(bytes: &[u8]) -> Result<String, Unreadable> {
    let message = MessageParser::default().parse(bytes).ok_or(Unreadable::Damaged)?;
    let headers = [
        ("Subject", message.subject().map(String::from)),
        ("From", message.from().map(people)),
        ("To", message.to().map(people)),
        ("Cc", message.cc().map(people)),
        ("Date", message.date().map(|date| date.to_rfc3339())),
    ];
    let mut lines: Vec<_> =
        headers.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
    if lines.is_empty() {
        return Err(Unreadable::Damaged);
    }
    for part in message.attachments() {
        let name = part.attachment_name().unwrap_or("unnamed");
        lines.push(format!("Attachment, not read: {name} ({} bytes)", part.len()));
    }
    for body in (0..message.text_body_count()).filter_map(|place| message.body_text(place)) {
        lines.push(format!("\n{}", body.trim().lines().collect::<Vec<_>>().join("\n")));
    }
    Ok(lines.join("\n"))
}

fn people(list: &Address) -> String {
    let people = list.iter().map(|person| match (person.name(), person.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().into(),
    });
    people.collect::<Vec<_>>().join(", ")
}
