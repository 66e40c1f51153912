//! Builds regular expressions, searches text with them, and passes the results through JSON.
//! The argument is the number of rounds.
use regex::Regex;
use serde_json::{json, Value};
use std::collections::BTreeMap;

const TEXT: &str = "2024-03-01 ana@example.org GET /items/17?page=2 200 0.031
2024-03-02 bo@example.com POST /orders 201 0.250";

fn main() {
    let rounds: usize = std::env::args().nth(1).map_or(100, |text| text.parse().unwrap());
    let mut digest = 0usize;
    for round in 0..rounds {
        let patterns = [
            format!(r"([0-9]{{4}})-([0-9]{{2}})-0({})", round % 3),
            format!(r"([a-z]{{1,{}}})@([a-z]+)\.(org|com)", round % 5 + 1),
            format!(r"(GET|POST|PUT{round}) (/[a-z/0-9]*)(\?[a-z]+=[0-9]+)?"),
        ];
        let mut found = BTreeMap::new();
        for pattern in patterns {
            let groups: Vec<Vec<String>> = Regex::new(&pattern)
                .unwrap()
                .captures_iter(TEXT)
                .map(|all| all.iter().flatten().map(|one| one.as_str().to_uppercase()).collect())
                .collect();
            found.insert(pattern, json!({"groups": groups, "share": round as f64 / 7.0}));
        }
        let text = serde_json::to_string_pretty(&found).unwrap();
        let parsed: Value = serde_json::from_str(&text).unwrap();
        digest += format!("{parsed:?}").len();
    }
    println!("{digest}");
}
