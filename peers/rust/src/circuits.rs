//! The PoRep circuit: blank, or filled from a phase-1 output.

use anyhow::{Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_hashers::Domain;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultPieceDomain, DefaultPieceHasher, PoRepConfig, VanillaSealProof};
use filecoin_proofs_api::seal::SealCommitPhase1Output;
use filecoin_proofs_api::RegisteredSealProof;
use serde_json::Value;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_core::merkle::MerkleTreeTrait;
use storage_proofs_porep::stacked::{PublicInputs, StackedCircuit, StackedCompound, Tau};

pub type Compound<Tree> = StackedCompound<Tree, DefaultPieceHasher>;
pub type Porep<Tree> = StackedCircuit<Tree, DefaultPieceHasher>;

pub fn proof_type(name: &str) -> Result<RegisteredSealProof> {
    serde_json::from_value(name.into()).with_context(|| format!("no proof type {name}"))
}

/// `size` is as in `2KiB`.
pub fn config_of(size: &str) -> Result<PoRepConfig> {
    Ok(proof_type(&format!("StackedDrg{size}V1_1"))?.as_v1_config())
}

/// Takes the lotus-bench wrapper.
pub fn read_phase1(path: &str) -> Result<SealCommitPhase1Output> {
    let wrapper: Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let encoded = wrapper["Phase1Out"].as_str().context("no Phase1Out")?;
    Ok(serde_json::from_slice(&BASE64_STANDARD.decode(encoded)?)?)
}

pub fn read_sector_number(path: &str) -> Result<u64> {
    let wrapper: Value = serde_json::from_slice(&std::fs::read(path)?)?;
    wrapper["SectorNum"].as_u64().context("no SectorNum")
}

pub fn blank<Tree: MerkleTreeTrait + 'static>(config: &PoRepConfig) -> Result<Porep<Tree>> {
    Ok(Compound::blank_circuit(&public_params::<Tree>(config)?))
}

/// One circuit for each partition, with at most `challenges` challenges.
pub fn filled<Tree: MerkleTreeTrait + 'static>(
    phase1: &SealCommitPhase1Output,
    challenges: usize,
) -> Result<Vec<Porep<Tree>>> {
    let params = public_params::<Tree>(&phase1.registered_proof.as_v1_config())?;
    let inputs = PublicInputs {
        replica_id: Domain::try_from_bytes(&phase1.replica_id.into_bytes())?,
        seed: Some(phase1.seed),
        tau: Some(Tau {
            comm_d: DefaultPieceDomain::try_from_bytes(&phase1.comm_d)?,
            comm_r: Domain::try_from_bytes(&phase1.comm_r)?,
        }),
        k: None,
    };
    let partitions: Vec<Vec<VanillaSealProof<Tree>>> = phase1.vanilla_proofs.clone().try_into()?;
    let build = |(k, mut proofs): (usize, Vec<VanillaSealProof<Tree>>)| {
        proofs.truncate(challenges);
        Compound::circuit(&inputs, (), &proofs, &params, Some(k))
    };
    partitions.into_iter().enumerate().map(build).collect()
}
