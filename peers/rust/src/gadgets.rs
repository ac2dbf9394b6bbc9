//! One small circuit for each gadget. tests/circuit/gadget_circuits.c builds the same ones.

use anyhow::{bail, Result};
use bellperson::gadgets::boolean::{AllocatedBit, Boolean};
use bellperson::gadgets::multieq::MultiEq;
use bellperson::gadgets::multipack::{pack_bits, pack_into_inputs};
use bellperson::gadgets::num::AllocatedNum;
use bellperson::gadgets::sha256::sha256;
use bellperson::gadgets::uint32::UInt32;
use bellperson::util_cs::test_cs::TestConstraintSystem;
use bellperson::ConstraintSystem;
use blstrs::Scalar;
use filecoin_hashers::sha256::Sha256Hasher;
use filecoin_proofs::SectorShapeTop2;
use generic_array::typenum::{U11, U2, U8};
use neptune::poseidon::PoseidonConstants;
use neptune::Arity;
use storage_proofs_core::gadgets::insertion::{insert, pick, select};
use storage_proofs_core::gadgets::por::{por_no_challenge_input, PoRCircuit};
use storage_proofs_core::gadgets::{constraint, variables::Root};
use storage_proofs_core::merkle::{BinaryMerkleTree, MerkleTreeTrait};
use storage_proofs_update::constants::POSEIDON_CONSTANTS_GEN_RANDOMNESS as RANDOMNESS;

pub const NAMES: [&str; 15] = [
    "boolean",
    "word",
    "sha256",
    "number",
    "poseidon-2",
    "poseidon-8",
    "poseidon-11",
    "insertion-2",
    "insertion-8",
    "merkle-sha256",
    "merkle-poseidon",
    "poseidon-randomness",
    "selection",
    "merkle-given-bits-sha256",
    "merkle-given-bits-poseidon",
];

/// Gives every step a namespace of its own, as `TestConstraintSystem` demands.
struct Steps<CS> {
    system: CS,
    count: usize,
}

type Number = AllocatedNum<Scalar>;

impl<CS: ConstraintSystem<Scalar>> Steps<CS> {
    fn next(&mut self) -> bellperson::Namespace<'_, Scalar, CS::Root> {
        self.count += 1;
        let name = format!("step {}", self.count);
        self.system.namespace(|| name)
    }

    /// Kinds 0 to 3 are false, true, a new variable, and a new variable negated.
    fn boolean(&mut self, kind: usize) -> Result<Boolean> {
        let plain = match kind % 4 {
            0 | 1 => Boolean::constant(false),
            _ => AllocatedBit::alloc(self.next(), Some(false))?.into(),
        };
        Ok(if kind % 2 == 1 { plain.not() } else { plain })
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<Number>> {
        let number = |_| Ok(Number::alloc(self.next(), || Ok(Scalar::from(1)))?);
        (0..count).map(number).collect()
    }

    fn publish(&mut self, bits: &[Boolean]) -> Result<()> {
        Ok(pack_into_inputs(self.next(), bits)?)
    }

    fn booleans(&mut self) -> Result<()> {
        for kinds in 0..64 {
            let x = self.boolean(kinds)?;
            let y = self.boolean(kinds / 4)?;
            let z = self.boolean(kinds / 16)?;
            let results = [
                Boolean::xor(self.next(), &x, &y)?,
                Boolean::and(self.next(), &x, &y)?,
                Boolean::sha256_ch(self.next(), &x, &y, &z)?,
                Boolean::sha256_maj(self.next(), &x, &y, &z)?,
            ];
            self.publish(&results)?;
        }
        Ok(())
    }

    fn words(&mut self) -> Result<()> {
        let x = UInt32::alloc(self.next(), Some(0))?;
        let y = UInt32::alloc(self.next(), Some(0))?;
        let k = UInt32::constant(0x9e37_79b9);
        let mut words = vec![x.rotr(7).xor(self.next(), &y.shr(3))?];
        words.push(x.xor(self.next(), &k)?);
        words.push(UInt32::sha256_ch(self.next(), &x, &y, &k)?);
        words.push(UInt32::sha256_maj(self.next(), &words[1], &y, &words[0])?);
        words.push(k);
        let mut packed = MultiEq::new(self.next());
        for count in 2..=10 {
            let operands = &words[words.len().saturating_sub(count)..];
            let step = packed.namespace(|| format!("sum {count}"));
            words.push(UInt32::addmany(step, operands)?);
        }
        drop(packed);
        self.publish(&words.pop().expect("a sum").into_bits())
    }

    /// Three blocks: bits of every kind, then variables, then padding alone.
    fn hash(&mut self) -> Result<()> {
        let bit = |i: usize| self.boolean(if i < 512 { i * i / 7 } else { 2 });
        let message = (0..1024).map(bit).collect::<Result<Vec<_>>>()?;
        let digest = sha256(self.next(), &message)?;
        self.publish(&digest)
    }

    fn arithmetic(&mut self) -> Result<()> {
        let given = self.numbers(2)?;
        let product = given[0].mul(self.next(), &given[1])?;
        let sum = constraint::add(self.next(), &product, &given[0])?;
        let bits = sum.to_bits_le(self.next())?;
        let packed = pack_bits(self.next(), &bits[..254])?;
        let picked = pick(self.next(), &bits[0].not(), &packed, &sum)?;
        constraint::equal(&mut self.next(), || "equal", &picked, &sum);
        Ok(picked.inputize(self.next())?)
    }

    fn poseidon<A: Arity<Scalar>>(&mut self) -> Result<()> {
        let inputs = self.numbers(A::to_usize())?;
        let constants = PoseidonConstants::<Scalar, A>::new();
        let digest = neptune::circuit::poseidon_hash(self.next(), inputs, &constants)?;
        Ok(digest.inputize(self.next())?)
    }

    fn insertion(&mut self, bit_count: usize) -> Result<()> {
        let given = self.numbers(1 << bit_count)?;
        let bits: Result<Vec<_>> = (0..bit_count).map(|_| self.boolean(2)).collect();
        let inserted = insert(&mut self.next(), &given[0], &bits?, &given[1..])?;
        for number in inserted {
            number.inputize(self.next())?;
        }
        Ok(())
    }

    fn merkle<Tree: MerkleTreeTrait>(&mut self, arities: &[usize]) -> Result<()> {
        let given = self.numbers(2)?;
        let [leaf, root] = [0, 1].map(|i| Root::Var(given[i].clone()));
        let level = |arity: &usize| (vec![Some(Scalar::from(1)); arity - 1], Some(0));
        let path = arities.iter().map(level).collect::<Vec<_>>().into();
        PoRCircuit::<Tree>::synthesize(self.next(), leaf, path, root, true)?;
        Ok(())
    }

    // The rest are SnapDeals'. Its crate keeps its other gadgets private, so only its whole circuit
    // can be compared with ours for those.

    fn randomness(&mut self) -> Result<()> {
        let inputs = self.numbers(2)?;
        let digest = neptune::circuit::poseidon_hash(self.next(), inputs, &RANDOMNESS)?;
        Ok(digest.inputize(self.next())?)
    }

    fn selection(&mut self) -> Result<()> {
        let given = self.numbers(8)?;
        let bits: Result<Vec<_>> = (0..3).map(|_| self.boolean(2)).collect();
        let selected = select(self.next(), &given, &bits?)?;
        Ok(selected.inputize(self.next())?)
    }

    fn merkle_given_bits<Tree: MerkleTreeTrait>(&mut self, arities: &[usize]) -> Result<()> {
        let given = self.numbers(2)?;
        let [leaf, root] = [0, 1].map(|i| given[i].clone());
        let bit_count = arities.iter().product::<usize>().ilog2();
        let bit = |_| Ok(AllocatedBit::alloc(self.next(), Some(false))?);
        let bits = (0..bit_count).map(bit).collect::<Result<_>>()?;
        let level = |arity: &usize| self.numbers(arity - 1);
        let path = arities.iter().map(level).collect::<Result<_>>()?;
        por_no_challenge_input::<Tree, _>(self.next(), bits, leaf, path, root)?;
        Ok(())
    }
}

pub fn synthesize<CS: ConstraintSystem<Scalar>>(name: &str, system: CS) -> Result<()> {
    let mut steps = Steps { system, count: 0 };
    match name {
        "boolean" => steps.booleans(),
        "word" => steps.words(),
        "sha256" => steps.hash(),
        "number" => steps.arithmetic(),
        "poseidon-2" => steps.poseidon::<U2>(),
        "poseidon-8" => steps.poseidon::<U8>(),
        "poseidon-11" => steps.poseidon::<U11>(),
        "insertion-2" => steps.insertion(1),
        "insertion-8" => steps.insertion(3),
        "merkle-sha256" => steps.merkle::<BinaryMerkleTree<Sha256Hasher>>(&[2, 2]),
        "merkle-poseidon" => steps.merkle::<SectorShapeTop2>(&[8, 8, 2]),
        "poseidon-randomness" => steps.randomness(),
        "selection" => steps.selection(),
        "merkle-given-bits-sha256" => {
            steps.merkle_given_bits::<BinaryMerkleTree<Sha256Hasher>>(&[2, 2])
        }
        "merkle-given-bits-poseidon" => steps.merkle_given_bits::<SectorShapeTop2>(&[8, 8, 2]),
        _ => bail!("no size or gadget {name}; the gadgets are {NAMES:?}"),
    }
}

/// bellperson's own digest, which keeps the streamed one honest.
pub fn reference_digest(name: &str) -> Result<String> {
    let mut system = TestConstraintSystem::<Scalar>::new();
    synthesize(name, &mut system)?;
    Ok(system.hash())
}
