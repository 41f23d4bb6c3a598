use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use protocol::{Code, evidence::Capture};
use tempfile::TempDir;

use super::Database;

fn fresh() -> (Database, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Database::new(folder.path().into()), folder)
}

fn page(title: &str, text: &str) -> Capture {
    evidence::capture(&format!("https://a.example/{title}"), title, Some("2026-06-07"), text, 1_000)
}

fn found(database: &mut Database, query: &str) -> Vec<String> {
    database.search(query, 10).unwrap().into_iter().map(|hit| hit.about.title).collect()
}

fn execute(database: &mut Database, sql: &str) {
    database.using(|connection, _| Ok(connection.execute_batch(sql)?)).unwrap();
}

#[test]
fn finds_chinese_words_of_any_length_and_ranks_titles_first() {
    let (mut database, _folder) = fresh();
    let pages =
        [page("kettle", "It boils."), page("news", "今年高考录取分数线已公布"), page("shop", "A KETTLE, 高高兴兴考试")];
    database.save(&pages).unwrap();
    for query in ["高考", "分数线", "录取 公布", "布"] {
        assert_eq!(found(&mut database, query), ["news"], "{query}");
    }
    assert_eq!(found(&mut database, "Kettle"), ["kettle", "shop"]);
    assert_eq!(found(&mut database, ""), ["shop", "news", "kettle"]);
    assert!(found(&mut database, "kettle 高考").is_empty() && found(&mut database, "*").is_empty());
}

#[test]
fn a_large_body_is_a_file_that_is_checked_and_deleted_with_its_row() {
    let (mut database, folder) = fresh();
    let large = page("large", &format!("needle {}", "hay\0 ".repeat(20_000)));
    let body = folder.path().join(format!("bodies/{}.txt", large.about.id));
    database.save(&[large.clone(), large.clone()]).unwrap();
    assert_eq!(database.get(&large.about.id).unwrap(), large);
    assert!(matches!(&database.search("needle", 10).unwrap()[..], [hit] if hit.snippet.contains("needle")));

    fs::write(&body, "altered").unwrap();
    assert!(database.get(&large.about.id).unwrap_err().message.contains("corrupt"));
    database.delete(&large.about.id).unwrap();
    assert_eq!(database.get(&large.about.id).unwrap_err().code, Code::NotFound);
    assert!(!body.exists() && found(&mut database, "needle").is_empty());
}

#[test]
fn a_full_database_refuses_the_whole_save_and_keeps_the_rest() {
    let (mut database, _folder) = fresh();
    database.save(&[page("old", "kept")]).unwrap();
    execute(&mut database, "PRAGMA max_page_count = 1");
    let more = [page("small", "new"), page("big", &"new ".repeat(10_000))];
    assert!(database.save(&more).unwrap_err().message.contains("The disk is full"));
    assert_eq!(found(&mut database, ""), ["old"]);

    execute(&mut database, "PRAGMA max_page_count = 100000");
    database.save(&more).unwrap();
    assert_eq!(database.check().unwrap(), 3);
}

#[test]
fn a_damaged_foreign_or_newer_file_is_refused_and_left_alone() {
    type Harm = fn(&mut Vec<u8>);
    let harms: [(Harm, &str); 5] = [
        (|bytes| bytes[..16].fill(b'x'), "corrupt"),
        (|bytes| bytes[4096..8192].fill(0xff), "corrupt"),
        (|bytes| bytes.truncate(10_000), "corrupt"),
        (|bytes| bytes[63] = 9, "newer"),
        (|bytes| bytes[68] = 1, "another program"),
    ];
    for (harm, complaint) in harms {
        let (mut database, _folder) = fresh();
        let mut bytes = FIRST_FORMAT.to_vec();
        harm(&mut bytes);
        fs::write(database.file(), &bytes).unwrap();
        for error in [database.save(&[page("new", "text")]).unwrap_err(), database.search("a", 1).unwrap_err()] {
            assert!(error.code == Code::Storage && error.message.contains(complaint), "{error}");
        }
        assert!(fs::read(database.file()).unwrap() == bytes, "{complaint}");

        fs::remove_file(database.file()).unwrap();
        database.save(&[page("new", "text")]).unwrap();
    }
}

/// Written by version 0.1.0. Every later version must open it, so it is never regenerated.
const FIRST_FORMAT: &[u8] = include_bytes!("samples/format-1.sqlite");

#[test]
fn opens_the_first_released_format() {
    let (mut database, _folder) = fresh();
    fs::write(database.file(), FIRST_FORMAT).unwrap();
    assert_eq!(found(&mut database, "高考"), ["招生"]);
    let id = database.search("delivery", 1).unwrap().remove(0).about.id;
    let capture = database.get(&id).unwrap();
    assert_eq!(
        (capture.text.as_str(), capture.about.published.as_deref()),
        ("Delivery is free over £40.", Some("2026-06-07"))
    );
    database.save(&[page("new", "text")]).unwrap();
    assert_eq!(database.check().unwrap(), 3);
}

#[test]
fn any_text_can_be_saved_and_any_query_stays_a_query() {
    let (database, _folder) = fresh();
    let database = std::cell::RefCell::new(database);
    let config = ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() };
    proptest!(config, |(text in r#"(["'*^:(){}+\-\x00 İß高考]|AND|NEAR|\PC){1,20}"#)| {
        let (mut database, capture) = (database.borrow_mut(), page("any", &text));
        database.save(std::slice::from_ref(&capture)).unwrap();
        prop_assert_eq!(&database.get(&capture.about.id).unwrap().text, &text);
        let hits = database.search(&text, 100).unwrap();
        prop_assert!(protocol::text::terms(&text).is_empty() || hits.iter().any(|hit| hit.about.id == capture.about.id));
    });
}
