//! Filecoin's own crates, as an oracle and a rival. Parameters are found, and made, in
//! `FIL_PROOFS_PARAMETER_CACHE`.

mod circuits;
mod gadgets;
mod post;
mod sealing;
mod snap;
mod streams;
mod synthesis;

use anyhow::{bail, Result};

const USAGE: &str = "Usage: filecoin-oracle COMMAND
  shape CIRCUIT                  rows, inputs and constraint digest, for a size or a gadget
  rows CIRCUIT                   every row, as a line of text
  post setup CIRCUIT             make parameters, for a circuit such as window-2KiB or winning-32GiB
  post seal REGISTERED_PROOF MINER SECTORS PARTITION REQUEST
                                 seal 2 KiB sectors such as 3,5,8, and write one partition's request
  post prove REQUEST PROOF       generate_single_window_post_with_vanilla, or WinningPoSt's
  post verify REQUEST PROOF...   verify_window_post or verify_winning_post, given each partition
  post values REQUEST            check the circuit, and digest its witness, a, b and c
  post synth REQUEST             time bellperson's synthesis of the request's sectors
  snap setup SIZE                make parameters for SnapDeals, whose circuits are named as snap-2KiB
  snap update SIZE REQUEST       seal an empty sector, put data into it, and write the request
  snap prove REQUEST PROOF       generate_empty_sector_update_proof_with_vanilla
  snap verify REQUEST PROOF      verify_empty_sector_update_proof
  snap verify-vanilla REQUEST    verify_partition_proofs
  snap values REQUEST PARTITION  check the circuit, and digest its witness, a, b and c
  setup SIZE                     make parameters
  seal PROOF_TYPE C1 [MINER]     seal a sector, up to commit phase 1
  prove C1 PROOF [MINER]         seal_commit_phase2
  verify-seal C1 PROOF [MINER]   verify_seal
  seal-inputs C1 MINER           the public inputs that verify_seal derives
  seal-digest PROOF_TYPE MINER   a digest of those inputs, for fixed commitments
  seal-bincode C1 FILE           write the phase-1 output in bincode
  verify-proof C1 PROOF          bellperson's verify_proof, of all partitions or the first few
  values C1 PARTITION            check the circuit, and digest its witness, a, b and c
  synth C1 [CHALLENGES]          time bellperson's synthesis of the first partition";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match words[..] {
        ["shape", name] => streams::print_shape(name),
        ["rows", name] => streams::print_rows(name),
        ["post", "setup", name] => post::setup(name),
        ["post", "seal", number, miner, sectors, k, request] => post::seal(
            number.parse()?,
            miner.parse()?,
            sectors,
            k.parse()?,
            request,
        ),
        ["post", "prove", request, proof] => post::prove(request, proof),
        ["post", "verify", ref paths @ ..] => post::verify(paths),
        ["post", "values", request] => post::print_values(request),
        ["post", "synth", request] => post::time(request),
        ["snap", "setup", size] => snap::setup(size),
        ["snap", "update", size, request] => snap::update(size, request),
        ["snap", "prove", request, proof] => snap::prove(request, proof),
        ["snap", "verify", request, proof] => snap::verify(request, proof),
        ["snap", "verify-vanilla", request] => snap::verify_vanilla(request),
        ["snap", "values", request, partition] => snap::print_values(request, partition.parse()?),
        ["setup", size] => sealing::setup(size),
        ["seal", proof_type, c1] => sealing::seal(proof_type, c1, None),
        ["seal", proof_type, c1, miner] => sealing::seal(proof_type, c1, Some(miner)),
        ["prove", c1, proof] => sealing::prove(c1, proof, None),
        ["prove", c1, proof, miner] => sealing::prove(c1, proof, Some(miner)),
        ["verify-seal", c1, proof] => sealing::verify_seal(c1, proof, None),
        ["verify-seal", c1, proof, miner] => sealing::verify_seal(c1, proof, Some(miner)),
        ["seal-inputs", c1, miner] => sealing::print_inputs(c1, miner),
        ["seal-digest", proof_type, miner] => sealing::print_inputs_digest(proof_type, miner),
        ["seal-bincode", c1, path] => sealing::write_bincode(c1, path),
        ["verify-proof", c1, proof] => synthesis::verify_proof(c1, proof),
        ["values", c1, partition] => synthesis::print_values(c1, partition.parse()?),
        ["synth", c1] => synthesis::time(c1, usize::MAX),
        ["synth", c1, challenges] => synthesis::time(c1, challenges.parse()?),
        _ => bail!(USAGE),
    }
}
