//! Sealing, through the API that Filecoin's nodes call.

use crate::circuits::{blank, config_of, proof_type, read_phase1, read_sector_number, Compound};
use anyhow::{ensure, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use blstrs::Scalar;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{with_shape, PaddedBytesAmount, PoRepConfig, UnpaddedBytesAmount};
use filecoin_proofs_api::{seal as api, ApiFeature};
use rand::rngs::{OsRng, StdRng};
use rand::{RngCore, SeedableRng};
use std::fs::{self, File};
use storage_proofs_core::merkle::MerkleTreeTrait;
use storage_proofs_core::parameter_cache::CacheableParameters;

const SECTOR: u64 = 7;
const TICKET: [u8; 32] = [2; 32];
const SEED: [u8; 32] = [3; 32];

/// A miner's prover id is its actor id in LEB128. Without a miner, it is one that no miner has.
fn prover_id(miner: Option<&str>) -> Result<[u8; 32]> {
    let Some(miner) = miner else {
        return Ok([1; 32]);
    };
    let mut rest: u64 = miner.parse()?;
    Ok(std::array::from_fn(|_| {
        let low = (rest & 0x7f) as u8;
        rest >>= 7;
        low | (u8::from(rest != 0) << 7)
    }))
}

fn make_parameters<Tree: MerkleTreeTrait + 'static>(config: &PoRepConfig) -> Result<()> {
    let params = public_params::<Tree>(config)?;
    Compound::<Tree>::get_groth_params(Some(&mut OsRng), blank::<Tree>(config)?, &params)?;
    Compound::<Tree>::get_verifying_key(Some(&mut OsRng), blank::<Tree>(config)?, &params)?;
    Ok(())
}

pub fn setup(size: &str) -> Result<()> {
    let config = config_of(size)?;
    with_shape!(config.sector_size.0, make_parameters, &config)
}

/// The sector's data is seeded, so the output is the same every time.
pub fn seal(name: &str, c1_path: &str, miner: Option<&str>) -> Result<()> {
    let kind = proof_type(name)?;
    let prover = prover_id(miner)?;
    let folder = tempfile::tempdir()?;
    let cache = folder.path().join("cache");
    let sealed = folder.path().join("sealed");
    let mut staged = tempfile::NamedTempFile::new_in(&folder)?;
    fs::create_dir(&cache)?;
    File::create(&sealed)?;

    let size = UnpaddedBytesAmount::from(PaddedBytesAmount::from(kind.sector_size()));
    let mut data = vec![0; size.into()];
    StdRng::seed_from_u64(SECTOR).fill_bytes(&mut data);
    let pieces = [api::add_piece(kind, &data[..], &mut staged, size, &[])?.0];

    let id = SECTOR.into();
    let labels =
        api::seal_pre_commit_phase1(kind, &cache, &staged, &sealed, prover, id, TICKET, &pieces)?;
    let trees = api::seal_pre_commit_phase2(labels, &cache, &sealed)?;
    if kind.feature_enabled(ApiFeature::SyntheticPoRep) {
        api::generate_synth_proofs(&cache, &sealed, prover, id, TICKET, trees.clone(), &pieces)?;
    }
    let phase1 =
        api::seal_commit_phase1(&cache, &sealed, prover, id, TICKET, SEED, trees, &pieces)?;
    let wrapper = serde_json::json!({
        "SectorNum": SECTOR,
        "Phase1Out": BASE64_STANDARD.encode(serde_json::to_vec(&phase1)?),
        "SectorSize": kind.sector_size().0,
    });
    Ok(fs::write(c1_path, format!("{wrapper}\n"))?)
}

/// Writes a phase-1 output in bincode, which some sealing pipelines store instead of JSON.
pub fn write_bincode(c1_path: &str, path: &str) -> Result<()> {
    Ok(fs::write(
        path,
        bincode::serialize(&read_phase1(c1_path)?)?,
    )?)
}

pub fn prove(c1_path: &str, proof_path: &str, miner: Option<&str>) -> Result<()> {
    let sector = read_sector_number(c1_path)?.into();
    let output = api::seal_commit_phase2(read_phase1(c1_path)?, prover_id(miner)?, sector)?;
    Ok(fs::write(proof_path, output.proof)?)
}

pub fn verify_seal(c1_path: &str, proof_path: &str, miner: Option<&str>) -> Result<()> {
    let c1 = read_phase1(c1_path)?;
    let is_valid = api::verify_seal(
        c1.registered_proof,
        c1.comm_r,
        c1.comm_d,
        prover_id(miner)?,
        read_sector_number(c1_path)?.into(),
        c1.ticket,
        c1.seed,
        &fs::read(proof_path)?,
    )?;
    ensure!(is_valid, "verify_seal refuses the proof");
    println!("valid");
    Ok(())
}

/// Prints the public inputs that `verify_seal` derives: a line of hexadecimal for each partition.
pub fn print_inputs(c1_path: &str, miner: &str) -> Result<()> {
    let c1 = read_phase1(c1_path)?;
    let partitions = api::get_seal_inputs(
        c1.registered_proof,
        c1.comm_r,
        c1.comm_d,
        prover_id(Some(miner))?,
        read_sector_number(c1_path)?.into(),
        c1.ticket,
        c1.seed,
    )?;
    for inputs in partitions {
        let words: Vec<_> = inputs
            .iter()
            .map(|x| hex::encode(x.to_bytes_be()))
            .collect();
        println!("{}", words.join(" "));
    }
    Ok(())
}

/// For fixed commitments, prints the number of public inputs of all partitions, and the BLAKE2s of
/// their little-endian bytes.
pub fn print_inputs_digest(name: &str, miner: &str) -> Result<()> {
    let (kind, prover) = (proof_type(name)?, prover_id(Some(miner))?);
    let (comm_r, comm_d) = ([4; 32], [5; 32]);
    let inputs =
        api::get_seal_inputs(kind, comm_r, comm_d, prover, SECTOR.into(), TICKET, SEED)?.concat();
    let bytes: Vec<u8> = inputs.iter().flat_map(Scalar::to_bytes_le).collect();
    let digest = blake2s_simd::blake2s(&bytes).to_hex();
    println!("{name} {miner} {} {digest}", inputs.len());
    Ok(())
}
