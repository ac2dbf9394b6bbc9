//! A filled circuit's values, and how long bellperson takes to find them.

use crate::circuits::{filled, read_phase1};
use crate::streams::{Side, Stream};
use anyhow::{ensure, Context, Result};
use bellperson::groth16::{self, ParameterSource, Proof, VerifyingKey};
use bellperson::{Circuit, SynthesisError};
use blstrs::{Bls12, G1Affine, G2Affine, Scalar};
use ff::Field;
use filecoin_proofs::with_shape;
use filecoin_proofs_api::seal::SealCommitPhase1Output as Phase1;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::sync::Arc;
use std::time::Instant;
use storage_proofs_core::merkle::MerkleTreeTrait;

fn size_of(phase1: &Phase1) -> u64 {
    phase1.registered_proof.sector_size().0
}

/// Hashes each row's a, b and c, then the inputs and the other values, little-endian.
pub fn print_values_of(circuit: impl Circuit<Scalar>) -> Result<()> {
    let mut hash = BufWriter::new(blake2s_simd::State::new());
    let mut is_satisfied = true;
    let mut visitor = |sides: [Side; 3], inputs: &[Scalar], aux: &[Scalar]| {
        let [a, b, c] = sides.map(|side| side.eval(inputs, aux));
        is_satisfied &= a * b == c;
        let bytes = [a, b, c].map(|value| value.to_bytes_le());
        hash.write_all(bytes.as_flattened())
            .expect("a hash takes any bytes");
    };
    let mut stream = Stream::to(&mut visitor, true);
    circuit.synthesize(&mut stream)?;
    let Stream { inputs, aux, .. } = stream;
    for value in inputs.iter().chain(&aux) {
        hash.write_all(&value.to_bytes_le())?;
    }
    hash.flush()?;
    ensure!(is_satisfied, "the circuit is not satisfied");
    println!("{}", hash.get_ref().finalize().to_hex());
    Ok(())
}

fn digest_values<Tree: MerkleTreeTrait + 'static>(phase1: &Phase1, k: usize) -> Result<()> {
    let circuit = filled::<Tree>(phase1, usize::MAX)?.into_iter().nth(k);
    print_values_of(circuit.context("no partition")?)
}

pub fn print_values(c1_path: &str, partition: usize) -> Result<()> {
    let phase1 = read_phase1(c1_path)?;
    with_shape!(size_of(&phase1), digest_values, &phase1, partition)
}

fn verify_each<Tree: MerkleTreeTrait + 'static>(phase1: &Phase1, bytes: &[u8]) -> Result<()> {
    let key_file = File::open(phase1.registered_proof.cache_verifying_key_path()?)?;
    let key = groth16::prepare_verifying_key(&VerifyingKey::<Bls12>::read(key_file)?);
    let circuits = filled::<Tree>(phase1, usize::MAX)?;
    let count = (bytes.len() / Proof::<Bls12>::size()).clamp(1, circuits.len());
    let proofs = Proof::<Bls12>::read_many(bytes, count)?;
    for (circuit, proof) in circuits.into_iter().zip(proofs) {
        let mut ignore = |_: [Side; 3], _: &[Scalar], _: &[Scalar]| {};
        let mut stream = Stream::to(&mut ignore, true);
        circuit.synthesize(&mut stream)?;
        let is_valid = groth16::verify_proof(&key, &proof, &stream.inputs[1..])?;
        ensure!(is_valid, "verify_proof refuses the proof");
    }
    println!("valid");
    Ok(())
}

pub fn verify_proof(c1_path: &str, proof_path: &str) -> Result<()> {
    let phase1 = read_phase1(c1_path)?;
    let bytes = fs::read(proof_path)?;
    with_shape!(size_of(&phase1), verify_each, &phase1, &bytes)
}

/// bellperson's synthesis is private, but the prover asks for the key straight after it.
struct Stopwatch(Instant);

type Points<Point> = (Arc<Vec<Point>>, usize);
type Given<T> = Result<T, SynthesisError>;

impl ParameterSource<Bls12> for Stopwatch {
    type G1Builder = Points<G1Affine>;
    type G2Builder = Points<G2Affine>;

    fn get_vk(&self, _: usize) -> Given<&VerifyingKey<Bls12>> {
        println!("synthesis: {:.4} s", self.0.elapsed().as_secs_f64());
        Err(SynthesisError::MalformedVerifyingKey)
    }

    fn get_h(&self, _: usize) -> Given<Self::G1Builder> {
        unreachable!()
    }

    fn get_l(&self, _: usize) -> Given<Self::G1Builder> {
        unreachable!()
    }

    fn get_a(&self, _: usize, _: usize) -> Given<(Self::G1Builder, Self::G1Builder)> {
        unreachable!()
    }

    fn get_b_g1(&self, _: usize, _: usize) -> Given<(Self::G1Builder, Self::G1Builder)> {
        unreachable!()
    }

    fn get_b_g2(&self, _: usize, _: usize) -> Given<(Self::G2Builder, Self::G2Builder)> {
        unreachable!()
    }
}

pub fn time_circuit(circuit: impl Circuit<Scalar> + Send) -> Result<()> {
    let stopwatch = Stopwatch(Instant::now());
    let outcome = groth16::create_proof(circuit, stopwatch, Scalar::ONE, Scalar::ONE);
    let has_stopped = matches!(outcome, Err(SynthesisError::MalformedVerifyingKey));
    ensure!(has_stopped, "synthesis failed");
    Ok(())
}

fn time_first<Tree: MerkleTreeTrait + 'static>(phase1: &Phase1, challenges: usize) -> Result<()> {
    time_circuit(filled::<Tree>(phase1, challenges)?.swap_remove(0))
}

pub fn time(c1_path: &str, challenges: usize) -> Result<()> {
    let start = Instant::now();
    let phase1 = read_phase1(c1_path)?;
    println!("parse {:.1} ms", 1e3 * start.elapsed().as_secs_f64());
    with_shape!(size_of(&phase1), time_first, &phase1, challenges)
}
