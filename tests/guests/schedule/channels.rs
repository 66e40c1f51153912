// Producers send words over a bounded channel to counters, which send their tables on.
use std::collections::HashMap;
use std::sync::{mpsc, Arc, Mutex};
use std::thread;

fn main() {
    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (words, queue) = mpsc::sync_channel::<String>(64);
    let (tables, results) = mpsc::channel();
    let queue = Arc::new(Mutex::new(queue));
    for producer in 1..4 {
        let words = words.clone();
        thread::spawn(move || {
            for i in 0..count * 1000 {
                words.send(format!("{:.2}", (i * producer % 997) as f64 / 8.0)).unwrap();
            }
        });
    }
    for _ in 0..2 {
        let (queue, tables) = (queue.clone(), tables.clone());
        thread::spawn(move || {
            let mut table = HashMap::new();
            while let Ok(word) = { let next = queue.lock().unwrap().recv(); next } {
                *table.entry(word).or_insert(0usize) += 1;
            }
            tables.send(table).unwrap();
        });
    }
    drop((words, tables));
    let bytes: usize = results.iter().flatten().map(|(word, times)| word.len() * times).sum();
    println!("{}", bytes);
}
