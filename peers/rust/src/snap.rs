//! SnapDeals: its circuit, and updating a sector through the API that Filecoin's nodes call.

use crate::circuits::proof_type;
use crate::streams::Stream;
use crate::synthesis::print_values_of;
use anyhow::{ensure, Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use bellperson::Circuit;
use filecoin_hashers::Domain;
use filecoin_proofs::{with_shape, PaddedBytesAmount, PieceInfo, UnpaddedBytesAmount};
use filecoin_proofs_api::RegisteredUpdateProof::{self, *};
use filecoin_proofs_api::{seal, update as api, Commitment, PartitionProofBytes};
use rand::rngs::{OsRng, StdRng};
use rand::{RngCore, SeedableRng};
use serde_json::{json, Value};
use std::fs::{self, File};
use std::path::Path;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_core::merkle::MerkleTreeTrait;
use storage_proofs_core::parameter_cache::CacheableParameters;
use storage_proofs_update::constants::{h_default, TreeRHasher};
use storage_proofs_update::{
    EmptySectorUpdateCircuit as Update, EmptySectorUpdateCompound as Compound, PublicInputs,
    PublicParams,
};

const MINER: u64 = 1000;
const SECTOR: u64 = 7;
const TICKET: [u8; 32] = [2; 32];

/// In the order of `registered_proof`.
const TYPES: [(&str, RegisteredUpdateProof); 5] = [
    ("2KiB", StackedDrg2KiBV1),
    ("8MiB", StackedDrg8MiBV1),
    ("512MiB", StackedDrg512MiBV1),
    ("32GiB", StackedDrg32GiBV1),
    ("64GiB", StackedDrg64GiBV1),
];

trait TreeR: MerkleTreeTrait<Hasher = TreeRHasher> + 'static {}
impl<Tree: MerkleTreeTrait<Hasher = TreeRHasher> + 'static> TreeR for Tree {}

fn number_of(size: &str) -> Result<usize> {
    let number = TYPES.iter().position(|(name, _)| *name == size);
    number.with_context(|| format!("no sector size {size}"))
}

fn bytes_of(size: &str) -> Result<u64> {
    Ok(TYPES[number_of(size)?].1.sector_size().0)
}

fn blank<Tree: TreeR>(bytes: u64) -> Update<Tree> {
    Update::blank(PublicParams::from_sector_size(bytes))
}

fn stream_blank<Tree: TreeR>(bytes: u64, stream: &mut Stream) -> Result<()> {
    Ok(blank::<Tree>(bytes).synthesize(stream)?)
}

pub fn synthesize(size: &str, stream: &mut Stream) -> Result<()> {
    let bytes = bytes_of(size)?;
    with_shape!(bytes, stream_blank, bytes, stream)
}

fn make_parameters<Tree: TreeR>(bytes: u64) -> Result<()> {
    let params = PublicParams::from_sector_size(bytes);
    Compound::<Tree>::get_groth_params(Some(&mut OsRng), blank(bytes), &params)?;
    Compound::<Tree>::get_verifying_key(Some(&mut OsRng), blank(bytes), &params)?;
    Ok(())
}

pub fn setup(size: &str) -> Result<()> {
    let bytes = bytes_of(size)?;
    with_shape!(bytes, make_parameters, bytes)
}

/// Pads `data` into a new file, as the sector's only piece.
fn stage(size: &str, data: &[u8], path: &Path) -> Result<[PieceInfo; 1]> {
    let kind = proof_type(&format!("StackedDrg{size}V1_1"))?;
    let length = UnpaddedBytesAmount(data.len() as u64);
    let (piece, _) = seal::add_piece(kind, data, File::create(path)?, length, &[])?;
    Ok([piece])
}

/// Seals `length` zeros, as a sector without deals has, and returns its comm_r.
fn seal_empty(size: &str, length: usize, replica: &Path, cache: &Path) -> Result<Commitment> {
    let kind = proof_type(&format!("StackedDrg{size}V1_1"))?;
    let staged = replica.with_extension("staged");
    let pieces = stage(size, &vec![0; length], &staged)?;
    let mut prover = [0; 32];
    prover[..2].copy_from_slice(&[MINER as u8 | 0x80, (MINER >> 7) as u8]);
    fs::create_dir(cache)?;
    File::create(replica)?;
    let id = SECTOR.into();
    let labels =
        seal::seal_pre_commit_phase1(kind, cache, &staged, replica, prover, id, TICKET, &pieces)?;
    Ok(seal::seal_pre_commit_phase2(labels, cache, replica)?.comm_r)
}

/// Seals an empty sector, puts seeded data into it, and writes the request for its proof.
pub fn update(size: &str, request_path: &str) -> Result<()> {
    let number = number_of(size)?;
    let kind = TYPES[number].1;
    let folder = tempfile::tempdir()?;
    let [key, key_cache, staged, replica, cache] =
        ["key", "key-cache", "staged", "replica", "cache"].map(|name| folder.path().join(name));
    let length = UnpaddedBytesAmount::from(PaddedBytesAmount::from(kind.sector_size())).into();
    let r_old = seal_empty(size, length, &key, &key_cache)?;

    let mut data = vec![0; length];
    StdRng::seed_from_u64(SECTOR).fill_bytes(&mut data);
    let pieces = stage(size, &data, &staged)?;
    fs::create_dir(&cache)?;
    File::create(&replica)?.set_len(kind.sector_size().0)?;
    let encoded = api::empty_sector_update_encode_into(
        kind, &replica, &cache, &key, &key_cache, &staged, &pieces,
    )?;
    let (r_new, d_new) = (encoded.comm_r_new, encoded.comm_d_new);
    let proofs = api::generate_partition_proofs(
        kind, r_old, r_new, d_new, &key, &key_cache, &replica, &cache,
    )?;
    let proofs: Vec<_> = proofs
        .iter()
        .map(|proof| BASE64_STANDARD.encode(&proof.0))
        .collect();
    let request = json!({
        "version": 1,
        "kind": "snap",
        "registered_proof": number,
        "miner": MINER,
        "sector_number": SECTOR,
        "comm_r_old": hex::encode(r_old),
        "comm_r_new": hex::encode(r_new),
        "comm_d_new": hex::encode(d_new),
        "vanilla_proofs": proofs,
    });
    Ok(fs::write(request_path, format!("{request}\n"))?)
}

struct Request {
    kind: RegisteredUpdateProof,
    r_old: Commitment,
    r_new: Commitment,
    d_new: Commitment,
    proofs: Vec<PartitionProofBytes>,
}

fn read_request(path: &str) -> Result<Request> {
    let file: Value = serde_json::from_slice(&fs::read(path)?)?;
    ensure!(file["kind"] == "snap", "{path} is not of SnapDeals");
    let commitment = |key: &str| -> Result<Commitment> {
        let text = file[key].as_str().with_context(|| format!("no {key}"))?;
        Ok(hex::FromHex::from_hex(text)?)
    };
    let proof = |text: &Value| -> Result<PartitionProofBytes> {
        let text = text.as_str().context("a vanilla proof is not a string")?;
        Ok(PartitionProofBytes(BASE64_STANDARD.decode(text)?))
    };
    let number = file["registered_proof"].as_u64();
    let known = number.and_then(|number| TYPES.get(number as usize));
    let proofs = file["vanilla_proofs"].as_array().context("no proofs")?;
    Ok(Request {
        kind: known.context("no known registered_proof")?.1,
        r_old: commitment("comm_r_old")?,
        r_new: commitment("comm_r_new")?,
        d_new: commitment("comm_d_new")?,
        proofs: proofs.iter().map(proof).collect::<Result<_>>()?,
    })
}

pub fn prove(request_path: &str, proof_path: &str) -> Result<()> {
    let r = read_request(request_path)?;
    let proof = api::generate_empty_sector_update_proof_with_vanilla(
        r.kind, r.proofs, r.r_old, r.r_new, r.d_new,
    )?;
    Ok(fs::write(proof_path, proof.0)?)
}

pub fn verify(request_path: &str, proof_path: &str) -> Result<()> {
    let r = read_request(request_path)?;
    let proof = fs::read(proof_path)?;
    let is_valid =
        api::verify_empty_sector_update_proof(r.kind, &proof, r.r_old, r.r_new, r.d_new)?;
    ensure!(
        is_valid,
        "verify_empty_sector_update_proof refuses the proof"
    );
    println!("valid");
    Ok(())
}

pub fn verify_vanilla(request_path: &str) -> Result<()> {
    let r = read_request(request_path)?;
    let is_valid = api::verify_partition_proofs(r.kind, &r.proofs, r.r_old, r.r_new, r.d_new)?;
    ensure!(is_valid, "verify_partition_proofs refuses the request");
    println!("valid");
    Ok(())
}

fn digest_values<Tree: TreeR>(request: &Request, k: usize) -> Result<()> {
    let params = PublicParams::from_sector_size(request.kind.sector_size().0);
    let inputs = PublicInputs {
        k,
        comm_r_old: Domain::try_from_bytes(&request.r_old)?,
        comm_d_new: Domain::try_from_bytes(&request.d_new)?,
        comm_r_new: Domain::try_from_bytes(&request.r_new)?,
        h: h_default(params.sector_nodes),
    };
    let proof = bincode::deserialize(&request.proofs.get(k).context("no partition")?.0)?;
    print_values_of(Compound::<Tree>::circuit(
        &inputs,
        (),
        &proof,
        &params,
        None,
    )?)
}

pub fn print_values(request_path: &str, partition: usize) -> Result<()> {
    let request = read_request(request_path)?;
    let bytes = request.kind.sector_size().0;
    with_shape!(bytes, digest_values, &request, partition)
}
