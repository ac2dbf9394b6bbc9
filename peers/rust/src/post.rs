//! WindowPoSt and WinningPoSt, through the API that Filecoin's nodes call.

use crate::streams::Stream;
use crate::synthesis;
use anyhow::{ensure, Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use bellperson::Circuit;
use filecoin_proofs::parameters::{window_post_public_params, winning_post_public_params};
use filecoin_proofs::{with_shape, FallbackPoStSectorProof, PoStConfig, PoStType};
use filecoin_proofs::{PaddedBytesAmount, UnpaddedBytesAmount};
use filecoin_proofs_api::{post as api, seal, PrivateReplicaInfo, PublicReplicaInfo};
use filecoin_proofs_api::{RegisteredPoStProof, RegisteredSealProof, SectorId};
use rand::rngs::{OsRng, StdRng};
use rand::{RngCore, SeedableRng};
use serde_json::{json, Value};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_core::merkle::MerkleTreeTrait;
use storage_proofs_core::parameter_cache::CacheableParameters;
use storage_proofs_post::fallback::{
    FallbackPoStCircuit, FallbackPoStCompound, PublicParams, PublicSector, Sector,
};

const SIZES: [&str; 5] = ["2KiB", "8MiB", "512MiB", "32GiB", "64GiB"];
const TICKET: [u8; 32] = [2; 32];

/// Its two top bits are clear, as in what Curio sends.
const RANDOMNESS: [u8; 32] = [0x35; 32];

/// Takes the number that `registered_proof` holds.
fn numbered(number: usize) -> Result<RegisteredPoStProof> {
    let versions = [("Winning", "V1"), ("Window", "V1"), ("Window", "V1_2")];
    let (kind, version) = versions.get(number / 5).context("no such type of PoSt")?;
    let name = format!("StackedDrg{kind}{}{version}", SIZES[number % 5]);
    Ok(serde_json::from_value(name.into())?)
}

/// `name` is as in `window-2KiB` or `winning-32GiB`.
pub fn config_of(name: &str) -> Option<PoStConfig> {
    let (kind, size) = name.split_once('-')?;
    let kind = ["winning", "window"].iter().position(|&k| k == kind)?;
    let size = SIZES.iter().position(|&s| s == size)?;
    Some(numbered(5 * kind + size).ok()?.as_v1_config())
}

fn public_params<Tree: MerkleTreeTrait + 'static>(config: &PoStConfig) -> Result<PublicParams> {
    match config.typ {
        PoStType::Window => window_post_public_params::<Tree>(config),
        PoStType::Winning => winning_post_public_params::<Tree>(config),
    }
}

fn stream_blank<Tree: MerkleTreeTrait + 'static>(
    config: &PoStConfig,
    stream: &mut Stream,
) -> Result<()> {
    let params = public_params::<Tree>(config)?;
    Ok(FallbackPoStCompound::<Tree>::blank_circuit(&params).synthesize(stream)?)
}

pub fn synthesize(config: &PoStConfig, stream: &mut Stream) -> Result<()> {
    with_shape!(config.sector_size.0, stream_blank, config, stream)
}

fn count_from_one_sector<Tree: MerkleTreeTrait + 'static>(
    config: &PoStConfig,
) -> Result<[usize; 3]> {
    let params = public_params::<Tree>(config)?;
    let mut ignore = |_, _: &[_], _: &[_]| {};
    let mut stream = Stream::to(&mut ignore, false);
    Sector::<Tree>::blank_circuit(&params).synthesize(&mut stream)?;
    let [inputs, aux, rows] = stream.counts();
    let sectors = params.sector_count;
    Ok([1 + (inputs - 1) * sectors, aux * sectors, rows * sectors])
}

/// Predicts the counts of inputs, auxiliary variables and rows, which saves a pass of minutes.
pub fn counts(config: &PoStConfig) -> Result<[usize; 3]> {
    with_shape!(config.sector_size.0, count_from_one_sector, config)
}

fn make_parameters<Tree: MerkleTreeTrait + 'static>(config: &PoStConfig) -> Result<()> {
    let params = public_params::<Tree>(config)?;
    let blank = || FallbackPoStCompound::<Tree>::blank_circuit(&params);
    FallbackPoStCompound::<Tree>::get_groth_params(Some(&mut OsRng), blank(), &params)?;
    FallbackPoStCompound::<Tree>::get_verifying_key(Some(&mut OsRng), blank(), &params)?;
    Ok(())
}

pub fn setup(name: &str) -> Result<()> {
    let config = config_of(name).context("no such circuit")?;
    with_shape!(config.sector_size.0, make_parameters, &config)
}

/// The miner's id in LEB128.
fn prover_id(miner: u64) -> [u8; 32] {
    let mut id = [0; 32];
    for (i, byte) in id.iter_mut().enumerate().take(10) {
        let rest = miner >> (7 * i);
        *byte = (rest & 0x7f) as u8 | if rest > 0x7f { 0x80 } else { 0 };
    }
    id
}

/// Seals seeded data into `folder`, up to pre-commit phase 2.
fn seal_replica(
    kind: RegisteredPoStProof,
    prover: [u8; 32],
    id: SectorId,
    folder: &Path,
) -> Result<PrivateReplicaInfo> {
    let sealing = RegisteredSealProof::StackedDrg2KiBV1_1;
    ensure!(kind.sector_size() == sealing.sector_size(), "not 2 KiB");
    let (cache, sealed) = (folder.join("cache"), folder.join("sealed"));
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    fs::create_dir(&cache)?;
    File::create(&sealed)?;

    let size = UnpaddedBytesAmount::from(PaddedBytesAmount::from(kind.sector_size()));
    let mut data = vec![0; size.into()];
    StdRng::seed_from_u64(id.into()).fill_bytes(&mut data);
    let pieces = [seal::add_piece(sealing, &data[..], &mut staged, size, &[])?.0];
    let labels = seal::seal_pre_commit_phase1(
        sealing, &cache, &staged, &sealed, prover, id, TICKET, &pieces,
    )?;
    let comm_r = seal::seal_pre_commit_phase2(labels, &cache, &sealed)?.comm_r;
    Ok(PrivateReplicaInfo::new(kind, comm_r, cache, sealed))
}

/// Writes the request for one partition of a PoSt over `sectors`, which is a list such as `3,5,8`.
pub fn seal(number: usize, miner: u64, sectors: &str, partition: usize, path: &str) -> Result<()> {
    let (kind, prover) = (numbered(number)?, prover_id(miner));
    let ids = sectors.split(',').map(|id| Ok(id.parse::<u64>()?.into()));
    let ids = ids.collect::<Result<Vec<SectorId>>>()?;
    let challenges = api::generate_fallback_sector_challenges(kind, &RANDOMNESS, &ids, prover)?;
    let chosen = ids.chunks(kind.sector_count()).nth(partition);
    let mut proofs = Vec::new();
    for &id in chosen.context("no such partition")? {
        let folder = tempfile::tempdir()?;
        let replica = seal_replica(kind, prover, id, folder.path())?;
        let proof = api::generate_single_vanilla_proof(kind, id, &replica, &challenges[&id])?;
        proofs.push(BASE64_STANDARD.encode(proof));
    }
    let request = json!({
        "version": 1,
        "kind": if kind.typ() == PoStType::Window { "window" } else { "winning" },
        "registered_proof": number,
        "miner": miner,
        "partition_index": partition,
        "randomness": hex::encode(RANDOMNESS),
        "vanilla_proofs": proofs,
    });
    Ok(fs::write(path, format!("{request}\n"))?)
}

struct Request {
    kind: RegisteredPoStProof,
    prover: [u8; 32],
    partition: usize,
    randomness: [u8; 32],
    proofs: Vec<Vec<u8>>,
}

/// Masks the randomness, as the chain does.
fn read_request(path: &str) -> Result<Request> {
    let file: Value = serde_json::from_slice(&fs::read(path)?)?;
    let number = |key: &str| file[key].as_u64().unwrap_or_default();
    let mut randomness = [0; 32];
    let digits = file["randomness"].as_str().context("no randomness")?;
    hex::decode_to_slice(digits, &mut randomness)?;
    randomness[31] &= 0x3f;
    let texts: Vec<String> = serde_json::from_value(file["vanilla_proofs"].clone())?;
    let proofs = texts.iter().map(|text| BASE64_STANDARD.decode(text));
    Ok(Request {
        kind: numbered(number("registered_proof").try_into()?)?,
        prover: prover_id(number("miner")),
        partition: number("partition_index").try_into()?,
        randomness,
        proofs: proofs.collect::<Result<_, _>>()?,
    })
}

pub fn prove(request_path: &str, proof_path: &str) -> Result<()> {
    let Request {
        kind,
        prover,
        partition,
        randomness,
        proofs,
    } = read_request(request_path)?;
    let proof = if kind.typ() == PoStType::Window {
        api::generate_single_window_post_with_vanilla(
            kind,
            &randomness,
            prover,
            &proofs,
            partition,
        )?
        .0
    } else {
        let mut all = api::generate_winning_post_with_vanilla(kind, &randomness, prover, &proofs)?;
        all.swap_remove(0).1
    };
    Ok(fs::write(proof_path, proof)?)
}

/// `paths` has a request and then its proof, for each partition of one PoSt.
pub fn verify(paths: &[&str]) -> Result<()> {
    let first = read_request(paths.first().context("no request")?)?;
    let mut replicas = BTreeMap::new();
    let mut proof = Vec::new();
    for pair in paths.chunks(2) {
        for vanilla in read_request(pair[0])?.proofs {
            let (id, comm_r): (SectorId, [u8; 32]) = bincode::deserialize(&vanilla)?;
            replicas.insert(id, PublicReplicaInfo::new(first.kind, comm_r));
        }
        proof.extend(fs::read(pair.get(1).context("no proof")?)?);
    }
    let (randomness, prover) = (&first.randomness, first.prover);
    if first.kind.typ() == PoStType::Window {
        let proofs = [(first.kind, &proof[..])];
        let is_valid = api::verify_window_post(randomness, &proofs, &replicas, prover)?;
        ensure!(is_valid, "verify_window_post refuses the proof");
    } else {
        let is_valid = api::verify_winning_post(randomness, &proof, &replicas, prover)?;
        ensure!(is_valid, "verify_winning_post refuses the proof");
    }
    println!("valid");
    Ok(())
}

/// The circuit of just the request's sectors, with no padding. For WinningPoSt, each path is one.
fn filled<Tree: MerkleTreeTrait + 'static>(request: &Request) -> Result<FallbackPoStCircuit<Tree>> {
    let paths_per_sector = public_params::<Tree>(&request.kind.as_v1_config())?.challenge_count;
    let mut sectors = Vec::new();
    for bytes in &request.proofs {
        let given: FallbackPoStSectorProof<Tree> = bincode::deserialize(bytes)?;
        let public = PublicSector {
            id: given.sector_id,
            comm_r: given.comm_r,
        };
        let whole = &given.vanilla_proof.sectors[0];
        for paths in whole.inclusion_proofs.chunks(paths_per_sector) {
            let mut part = whole.clone();
            part.inclusion_proofs = paths.to_vec();
            sectors.push(Sector::circuit(&public, &part)?);
        }
    }
    let prover_id = None;
    Ok(FallbackPoStCircuit { prover_id, sectors })
}

fn digest_values<Tree: MerkleTreeTrait + 'static>(request: &Request) -> Result<()> {
    let mut circuit = filled::<Tree>(request)?;
    let count = public_params::<Tree>(&request.kind.as_v1_config())?.sector_count;
    let last = circuit.sectors.last().context("no sector")?.clone();
    circuit.sectors.resize(count, last);
    synthesis::print_values_of(circuit)
}

pub fn print_values(path: &str) -> Result<()> {
    let request = read_request(path)?;
    with_shape!(request.kind.sector_size().0, digest_values, &request)
}

fn time_sectors<Tree: MerkleTreeTrait + 'static>(request: &Request) -> Result<()> {
    synthesis::time_circuit(filled::<Tree>(request)?)
}

pub fn time(path: &str) -> Result<()> {
    let request = read_request(path)?;
    with_shape!(request.kind.sector_size().0, time_sectors, &request)
}
