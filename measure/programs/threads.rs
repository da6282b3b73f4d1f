fn main() {
    let count = std::env::args().count() * 1000;
    let worker = std::thread::spawn(move || (1..count).map(|n| (n as f64).sqrt()).sum::<f64>());
    println!("{:?}", worker.join().ok());
}
