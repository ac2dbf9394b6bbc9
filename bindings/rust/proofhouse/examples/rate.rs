//! Usage: rate KEY.zkey WITNESS.wtns COUNT. It times the second of two rounds.

use proofhouse::{Context, Input, Key};
use std::{env, error::Error, fs, time::Instant};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, zkey, wtns, count] = &arguments[..] else {
        return Err("usage: rate KEY.zkey WITNESS.wtns COUNT".into());
    };
    let key = Key::open(&Context::new()?, Input::bytes(&fs::read(zkey)?), None)?;
    let (witness, count): (_, u32) = (fs::read(wtns)?, count.parse()?);
    let mut start = Instant::now();
    for i in 0..2 * count {
        if i == count {
            start = Instant::now();
        }
        key.prove(Input::bytes(&witness), None)?;
    }
    println!(
        "proofs a second: {}",
        f64::from(count) / start.elapsed().as_secs_f64()
    );
    Ok(())
}
