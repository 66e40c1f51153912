//! Formats, parses, sorts and counts words, in generic code and in the standard library's.
use std::collections::BTreeMap;

mod make {
    pub fn words(round: usize) -> Vec<String> {
        (0..12).map(|i| format!("{:?} {:.2}", Some(i * round % 7), i as f64 / 3.0)).collect()
    }
}

mod read {
    pub fn numbers(words: &[String]) -> Vec<String> {
        let parts = words.iter().flat_map(|word| word.split(' '));
        parts.filter_map(|part| part.parse::<f64>().ok()).map(|x| format!("{x:e}")).collect()
    }
}

fn main() {
    let mut counts = BTreeMap::new();
    for round in 0..100 {
        let mut words = make::words(round);
        words.extend(read::numbers(&words));
        words.sort();
        for word in words {
            *counts.entry(word.to_uppercase()).or_insert(0) += 1;
        }
    }
    println!("{}", counts.len());
}
