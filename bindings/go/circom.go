package proofhouse

// #include <proofhouse/proofhouse.h>
// #include <stdlib.h>
import "C"

import (
	"context"
	"encoding/json"
	"time"
	"unsafe"
)

// Key is a proving key: circom's .zkey or Filecoin's .params.
type Key struct {
	life   lifetime
	key    *C.proofhouse_key
	engine *Engine
}

// newKey takes over what an attempt to open a key gave. The key is nil if that failed.
func (e *Engine) newKey(key *C.proofhouse_key, copied unsafe.Pointer) *Key {
	if key == nil {
		C.free(copied)
		return nil
	}
	free := func() {
		C.proofhouse_key_close(key)
		C.free(copied)
	}
	return &Key{lifetime{free: e.adopt(free)}, key, e}
}

// OpenKey opens a key for many proofs. Bytes are copied.
func (e *Engine) OpenKey(ctx context.Context, file Input) (*Key, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	kept, copied := c.keep(file, "the key")
	var key *C.proofhouse_key
	if c.err == nil {
		c.check(C.proofhouse_key_open(&key, e.context, kept, c.monitor, c.cause))
	}
	return e.newKey(key, copied), c.err
}

// Close closes the key. Calls that have already begun still finish.
func (k *Key) Close() {
	k.life.change(0, true)
}

// GeneratorOptions are a witness generator's. The zero values are the defaults.
type GeneratorOptions struct {
	// Symbols is the circuit's .sym, with which messages name signals and components.
	Symbols Input
	// CacheFolder is where the module's tape is stored, to be loaded by later processes.
	CacheFolder string
	// Timeout is the processor time for one witness. The default is ten minutes.
	Timeout time.Duration
}

// Generator computes witnesses with a circuit's .wasm.
type Generator struct {
	life      lifetime
	generator *C.proofhouse_generator
}

// OpenGenerator reads a .wasm and records its tape, which makes each witness quicker.
func (e *Engine) OpenGenerator(ctx context.Context, wasm Input, options GeneratorOptions) (*Generator, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	module := c.borrow(wasm, "the module")
	given := C.proofhouse_generator_options{
		size:         C.sizeof_proofhouse_generator_options,
		records_tape: true,
		timeout:      C.double(options.Timeout.Seconds()),
	}
	if options.CacheFolder != "" {
		given.cache_folder = c.text(options.CacheFolder)
	}
	var copied unsafe.Pointer
	if options.Symbols.isGiven() {
		given.symbols, copied = c.keep(options.Symbols, "the .sym")
	}
	var made *C.proofhouse_generator
	if c.err != nil || !c.check(C.proofhouse_generator_open(&made, e.context, module, &given, c.monitor, c.cause)) {
		C.free(copied)
		return nil, c.err
	}
	free := func() {
		C.proofhouse_generator_close(made)
		C.free(copied)
	}
	return &Generator{lifetime{free: e.adopt(free)}, made}, nil
}

// Close closes the generator. Calls that have already begun still finish.
func (g *Generator) Close() {
	g.life.change(0, true)
}

// Witness gives the contents of a .wtns. If the circuit refuses the input JSON, that is ErrInvalid.
func (g *Generator) Witness(ctx context.Context, input Input) ([]byte, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&g.life, "the generator")
	signals := c.borrow(input, "the input")
	var witness unsafe.Pointer
	var size C.size_t
	if c.err != nil || !c.check(C.proofhouse_calculate_witness(&witness, &size, g.generator, signals, c.monitor, c.cause)) {
		return nil, c.err
	}
	defer C.proofhouse_free(witness)
	return copyBytes(witness, size), nil
}

// Proof holds snarkjs's proof.json and public.json.
type Proof struct {
	Proof  json.RawMessage `json:"proof"`
	Public json.RawMessage `json:"publicSignals"`
}

// Prove proves a .wtns, and verifies the proof.
func (k *Key) Prove(ctx context.Context, wtns Input) (Proof, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&k.life, "the key")
	witness := c.borrow(wtns, "the witness")
	var proof, public *C.char
	if c.err != nil || !c.check(C.proofhouse_prove(&proof, &public, k.key, witness, c.monitor, c.cause)) {
		return Proof{}, c.err
	}
	return Proof{takeText(proof), takeText(public)}, nil
}

// FullProve computes the witness of some input JSON, proves it, and verifies the proof.
func (k *Key) FullProve(ctx context.Context, g *Generator, input Input) (Proof, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&k.life, "the key")
	c.use(&g.life, "the generator")
	signals := c.borrow(input, "the input")
	var proof, public *C.char
	if c.err != nil || !c.check(C.proofhouse_fullprove(&proof, &public, k.key, g.generator, signals, c.monitor, c.cause)) {
		return Proof{}, c.err
	}
	return Proof{takeText(proof), takeText(public)}, nil
}

// VerificationKey gives snarkjs's verification_key.json.
func (k *Key) VerificationKey() (json.RawMessage, error) {
	c := begin(context.Background())
	defer c.end()
	c.use(&k.life, "the key")
	var text *C.char
	if c.err != nil || !c.check(C.proofhouse_export_vk(&text, k.key, c.cause)) {
		return nil, c.err
	}
	return takeText(text), nil
}

// Verify returns nil only if the proof is valid. A well-formed proof that is not gives ErrInvalid.
func (e *Engine) Verify(ctx context.Context, verificationKey, public, proof Input) error {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	key := c.borrow(verificationKey, "the verification key")
	signals := c.borrow(public, "the list of public signals")
	document := c.borrow(proof, "the proof")
	if c.err == nil {
		c.check(C.proofhouse_verify(e.context, key, signals, document, c.monitor, c.cause))
	}
	return c.err
}
