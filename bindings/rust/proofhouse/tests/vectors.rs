//! tests/bindings installs the library, and makes the folder of bindings/vectors.json.

use proofhouse::{Context, ErrorKind, Generator, GeneratorOptions, Input, Key, Options, Result};
use serde_json::{json, Value};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

fn start(options: Options) -> Context {
    let folder = env::var_os("PROOFHOUSE_VECTORS").expect("run these with `make test-bindings`");
    env::set_current_dir(folder).unwrap();
    Context::with(&options).unwrap()
}

fn parsed(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

/// Gives the public signals, a file's contents, or a verdict.
fn run(context: &Context, call: &str, files: &[Input]) -> Result<Value> {
    let key = |file| Key::open(context, file, None);
    let generator = |file| Generator::open(context, file, GeneratorOptions::default(), None);
    let proof = match call {
        "full_prove" => key(files[2])?.full_prove(&generator(files[1])?, files[0], None)?,
        "prove" => key(files[0])?.prove(files[1], None)?,
        "witness" => return Ok(json!(generator(files[1])?.witness(files[0], None)?)),
        "verification_key" => return Ok(parsed(key(files[0])?.verification_key()?)),
        _ => {
            return match context.verify(files[0], files[1], files[2], None) {
                Err(error) if error.kind() == ErrorKind::Invalid => Ok(json!(false)),
                verdict => verdict.map(|()| json!(true)),
            }
        }
    };
    let (public, text) = (Input::bytes(&proof.public), Input::bytes(&proof.proof));
    context
        .verify(Input::file("vk.json"), public, text, None)
        .unwrap();
    Ok(parsed(&proof.public))
}

fn check(context: &Context, vector: &Value, files: &[Input]) {
    let call = vector["call"].as_str().unwrap();
    let result = run(context, call, files);
    if let Some(status) = vector["status"].as_u64() {
        let error = result.unwrap_err();
        let kinds = [
            (1, ErrorKind::Invalid),
            (2, ErrorKind::BadInput),
            (4, ErrorKind::Io),
        ];
        assert!(kinds.contains(&(status, error.kind())), "{vector}: {error}");
        if matches!(files[0], Input::File(_)) {
            assert_eq!(error.to_string(), vector["message"]);
        }
        return;
    }
    let wanted = match vector["equals"]
        .as_str()
        .map(|name| fs::read(name).unwrap())
    {
        Some(bytes) if call == "witness" => json!(bytes),
        Some(bytes) => parsed(bytes),
        None => vector[if call == "verify" { "valid" } else { "public" }].clone(),
    };
    assert_eq!(result.unwrap(), wanted, "{vector}");
}

#[test]
fn each_vector_with_paths_and_with_bytes() {
    let context = start(Options::default());
    for vector in parsed(fs::read("vectors.json").unwrap())["cases"]
        .as_array()
        .unwrap()
    {
        let names = vector["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap());
        check(
            &context,
            vector,
            &names.clone().map(Input::file).collect::<Vec<_>>(),
        );
        if vector["paths_only"] != true {
            let contents: Vec<_> = names.map(|name| fs::read(name).unwrap()).collect();
            check(
                &context,
                vector,
                &contents.iter().map(Input::bytes).collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn threads_share_a_key_that_outlives_its_bytes_and_its_context() -> Result<()> {
    let context = start(Options {
        threads: 2,
        resident_keys: true,
        ..Options::default()
    });
    let mut contents = fs::read("factors.zkey").unwrap();
    let key = &Key::open(&context, Input::bytes(&contents), None)?;
    let module = Input::file("factors.wasm");
    let generator = &Generator::open(&context, module, GeneratorOptions::default(), None)?;
    contents.fill(0);
    drop(context);
    thread::scope(|scope| {
        for a in 2..20 {
            scope.spawn(move || {
                let input = json!({"a": a, "b": 2}).to_string();
                let proof = key
                    .full_prove(generator, Input::bytes(&input), None)
                    .unwrap();
                assert_eq!(parsed(proof.public), json!([(2 * a).to_string()]));
            });
        }
    });
    Ok(())
}

#[test]
fn another_thread_cancels_a_call() -> Result<()> {
    let context = start(Options::default());
    let module = Input::file("endless.wasm");
    let generator = Generator::open(&context, module, GeneratorOptions::default(), None)?;
    let flag = AtomicBool::new(false);
    let result = thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(100));
            flag.store(true, Ordering::Relaxed);
        });
        generator.witness(Input::file("endless.json"), Some(&flag))
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn options_reach_the_library() -> Result<()> {
    let tight = start(Options {
        memory_limit: 1 << 20,
        ..Options::default()
    });
    let key = Key::open(&tight, Input::file("factors.zkey"), None)?;
    for (name, kind) in [
        ("factors.wtns", ErrorKind::NoMemory),
        ("\0", ErrorKind::BadArgument),
    ] {
        assert_eq!(key.prove(Input::file(name), None).unwrap_err().kind(), kind);
    }
    let symbols = fs::read("factors.sym").unwrap();
    let options = GeneratorOptions {
        symbols: Some(Input::bytes(&symbols)),
        ..Default::default()
    };
    let generator = Generator::open(&Context::new()?, Input::file("factors.wasm"), options, None)?;
    drop(symbols);
    let error = generator
        .witness(Input::file("one.json"), None)
        .unwrap_err();
    assert!(error.to_string().contains("main.first"), "{error}");
    Ok(())
}
