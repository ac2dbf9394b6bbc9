//! A circuit's rows, one at a time, so that the largest needs no memory.

use crate::circuits::{blank, config_of};
use crate::gadgets;
use crate::post;
use crate::snap;
use anyhow::Result;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar;
use ff::Field;
use filecoin_proofs::{with_shape, PoRepConfig};
use std::io::{BufWriter, Write};
use storage_proofs_core::merkle::MerkleTreeTrait;

pub type Side = LinearCombination<Scalar>;

/// Receives each row, with the inputs and the auxiliary values so far.
type Visitor<'a> = &'a mut (dyn FnMut([Side; 3], &[Scalar], &[Scalar]) + Send);

pub struct Stream<'a> {
    visitor: Visitor<'a>,
    has_values: bool,
    pub inputs: Vec<Scalar>,
    pub aux: Vec<Scalar>,
    aux_count: usize,
    row_count: usize,
}

impl<'a> Stream<'a> {
    pub fn to(visitor: Visitor<'a>, has_values: bool) -> Self {
        Stream {
            visitor,
            has_values,
            inputs: vec![Scalar::ONE],
            aux: Vec::new(),
            aux_count: 0,
            row_count: 0,
        }
    }

    /// Of inputs, auxiliary variables and rows.
    pub fn counts(&self) -> [usize; 3] {
        [self.inputs.len(), self.aux_count, self.row_count]
    }
}

impl ConstraintSystem<Scalar> for Stream<'_> {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
    {
        if self.has_values {
            self.aux.push(value()?);
        }
        self.aux_count += 1;
        Ok(Variable::new_unchecked(Index::Aux(self.aux_count - 1)))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
    {
        let value = self.has_values.then(value).transpose()?;
        self.inputs.push(value.unwrap_or_default());
        Ok(Variable::new_unchecked(Index::Input(self.inputs.len() - 1)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, c: LC)
    where
        LA: FnOnce(Side) -> Side,
        LB: FnOnce(Side) -> Side,
        LC: FnOnce(Side) -> Side,
    {
        let sides = [a(Side::zero()), b(Side::zero()), c(Side::zero())];
        (self.visitor)(sides, &self.inputs, &self.aux);
        self.row_count += 1;
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}

fn stream_porep<Tree: MerkleTreeTrait + 'static>(
    config: &PoRepConfig,
    stream: &mut Stream,
) -> Result<()> {
    Ok(blank::<Tree>(config)?.synthesize(stream)?)
}

/// Returns the counts of inputs, auxiliary variables and rows.
fn visit(name: &str, visitor: Visitor) -> Result<[usize; 3]> {
    let mut stream = Stream::to(visitor, false);
    if let Some(config) = post::config_of(name) {
        post::synthesize(&config, &mut stream)?;
        return Ok(stream.counts());
    }
    if let Some(size) = name.strip_prefix("snap-") {
        snap::synthesize(size, &mut stream)?;
        return Ok(stream.counts());
    }
    match config_of(name) {
        Ok(config) => with_shape!(config.sector_size.0, stream_porep, &config, &mut stream)?,
        Err(_) => gadgets::synthesize(name, &mut stream)?,
    }
    Ok(stream.counts())
}

/// A combination keeps its terms merged and sorted, inputs first.
fn terms(side: &Side) -> impl Iterator<Item = (u8, usize, [u8; 32])> + '_ {
    let nonzero = side.iter().filter(|(_, value)| !value.is_zero_vartime());
    nonzero.map(|(variable, value)| match variable.get_unchecked() {
        Index::Input(index) => (b'I', index, value.to_bytes_be()),
        Index::Aux(index) => (b'A', index, value.to_bytes_be()),
    })
}

/// What `TestConstraintSystem::hash` gives. The counts come first, hence two passes.
pub fn print_shape(name: &str) -> Result<()> {
    let counts = match post::config_of(name) {
        Some(config) => post::counts(&config)?,
        None => visit(name, &mut |_, _, _| {})?,
    };
    let mut hash = BufWriter::new(blake2s_simd::State::new());
    let mut put = |bytes: &[u8]| hash.write_all(bytes).expect("a hash takes any bytes");
    counts.iter().for_each(|count| put(&count.to_be_bytes()));
    let visited = visit(name, &mut |sides, _, _| {
        for side in &sides {
            put(&terms(side).count().to_be_bytes());
            for (kind, index, coefficient) in terms(side) {
                put(&[kind]);
                put(&index.to_be_bytes());
                put(&coefficient);
            }
        }
    })?;
    anyhow::ensure!(visited == counts, "the hashed counts are wrong");
    hash.flush()?;
    let digest = hash.get_ref().finalize().to_hex();
    if gadgets::NAMES.contains(&name) {
        anyhow::ensure!(digest.as_str() == gadgets::reference_digest(name)?);
    }
    let [inputs, aux, rows] = counts;
    println!("rows: {}\ninputs: {inputs}", rows + inputs);
    println!("private: {aux}\ndigest: {digest}");
    Ok(())
}

fn describe(side: &Side) -> String {
    let describe_term = |(kind, index, coefficient): (u8, usize, [u8; 32])| {
        let (high, low) = coefficient.split_at(16);
        let half = |bytes: &[u8]| u128::from_be_bytes(bytes.try_into().expect("16 bytes"));
        match half(high) {
            0 => format!(" {:x}*{}{index}", half(low), kind as char),
            top => format!(" {top:x}{:032x}*{}{index}", half(low), kind as char),
        }
    };
    terms(side).map(describe_term).collect()
}

pub fn print_rows(name: &str) -> Result<()> {
    let mut out = BufWriter::new(std::io::stdout());
    visit(name, &mut |sides, _, _| {
        let [a, b, c] = sides.each_ref().map(describe);
        writeln!(out, "A{a} B{b} C{c}").expect("standard output is open");
    })?;
    Ok(out.flush()?)
}
