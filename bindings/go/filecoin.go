package proofhouse

// #include <proofhouse/proofhouse.h>
import "C"

import (
	"context"
	"encoding/hex"
	"encoding/json"
)

// Kind is one of Filecoin's proofs.
type Kind string

// The kinds, with what a request of each has in VanillaProofs.
const (
	PoRep       Kind = "porep"   // The output of seal commit phase 1.
	SnapDeals   Kind = "snap"    // One for each partition, in order.
	WindowPoSt  Kind = "window"  // One for each sector of a partition, in ascending order.
	WinningPoSt Kind = "winning" // One.
)

// Request is what Curio or Lotus has at hand when it needs a proof.
type Request struct {
	Kind Kind
	// RegisteredProof is Filecoin's number for the proof's type. PoRep ignores it.
	RegisteredProof int64
	VanillaProofs   [][]byte
	// With Miner, such as 1000 for f01000, and SectorNumber, a PoRep's challenges are checked.
	Miner        uint64
	SectorNumber uint64
	// Randomness is a PoSt's 32 bytes, and PartitionIndex a WindowPoSt's partition.
	Randomness     []byte
	PartitionIndex uint32
	// These are the commitments of a SnapDeals, of 32 bytes each.
	CommROld, CommRNew, CommDNew []byte
}

// Input encodes the request. The call that takes it reports any field that is missing or wrong.
func (r Request) Input() Input {
	fields := map[string]any{
		"version":          1,
		"kind":             r.Kind,
		"registered_proof": r.RegisteredProof,
		"vanilla_proofs":   r.VanillaProofs,
		"partition_index":  r.PartitionIndex,
	}
	if r.Miner != 0 {
		fields["miner"], fields["sector_number"] = r.Miner, r.SectorNumber
	}
	for name, value := range map[string][]byte{
		"randomness": r.Randomness,
		"comm_r_old": r.CommROld,
		"comm_r_new": r.CommRNew,
		"comm_d_new": r.CommDNew,
	} {
		if len(value) > 0 {
			fields[name] = hex.EncodeToString(value)
		}
	}
	text, _ := json.Marshal(fields) // No value of these types can fail to be encoded.
	return Bytes(text)
}

// FilecoinOptions choose what to prove or verify. The zero values take the whole input.
type FilecoinOptions struct {
	FirstPartition uint32
	// PartitionCount defaults to all from the first.
	PartitionCount uint32
	// Miner is for a phase-1 output that comes without a Request.
	Miner uint64
}

// startJob gives a job that lasts until the call ends, and that the call's context cancels.
func (c *call) startJob(e *Engine, input Input, options FilecoinOptions) *C.proofhouse_job {
	given := C.proofhouse_job_options{
		size:            C.sizeof_proofhouse_job_options,
		first_partition: C.uint(options.FirstPartition),
		partition_count: C.uint(options.PartitionCount),
		miner:           C.uint64_t(options.Miner),
	}
	request := c.borrow(input, "the request")
	var job *C.proofhouse_job
	if c.err != nil || !c.check(C.proofhouse_job_create(&job, e.context, request, &given, c.cause)) {
		return nil
	}
	cancelled := make(chan struct{})
	stop := context.AfterFunc(c.ctx, func() {
		C.proofhouse_job_cancel(job)
		close(cancelled)
	})
	c.atEnd(func() {
		if !stop() {
			<-cancelled
		}
		C.proofhouse_job_destroy(job)
	})
	return job
}

func (c *call) checkJob(job *C.proofhouse_job, status C.proofhouse_status) bool {
	succeeded := c.check(status)
	if failure, ok := c.err.(*Error); ok {
		failure.Fault = Fault(C.proofhouse_job_result(job).fault)
	}
	return succeeded
}

func (c *call) proveJob(job *C.proofhouse_job, key *C.proofhouse_key) ([]byte, error) {
	if c.err != nil || !c.checkJob(job, C.proofhouse_job_prove(job, key, nil, c.cause)) {
		return nil, c.err
	}
	result := C.proofhouse_job_result(job)
	return copyBytes(result.proof, result.proof_size), nil
}

// ProveFilecoin proves a [Request] or the output of seal commit phase 1, and verifies the proof,
// which has 192 bytes for each partition. parameters is Filecoin's folder of them, or one .params.
func (e *Engine) ProveFilecoin(ctx context.Context, parameters, input Input, options FilecoinOptions) ([]byte, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	keys := c.borrow(parameters, "the key")
	var key *C.proofhouse_key
	c.atEnd(func() { C.proofhouse_key_close(key) })
	job := c.startJob(e, input, options)
	if c.err == nil {
		c.checkJob(job, C.proofhouse_job_open_key(&key, job, keys, nil, c.cause))
	}
	return c.proveJob(job, key)
}

// OpenFilecoinKey opens the parameters that an input needs, for it and for others of its type.
func (e *Engine) OpenFilecoinKey(ctx context.Context, parameters, input Input) (*Key, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	keys, copied := c.keep(parameters, "the key")
	job := c.startJob(e, input, FilecoinOptions{})
	var key *C.proofhouse_key
	if c.err == nil {
		c.checkJob(job, C.proofhouse_job_open_key(&key, job, keys, nil, c.cause))
	}
	return e.newKey(key, copied), c.err
}

// ProveFilecoin is like [Engine.ProveFilecoin], with parameters that are already open. An input of
// another type than the key's counts as an [InputFault], so keep one key for each type.
func (k *Key) ProveFilecoin(ctx context.Context, input Input, options FilecoinOptions) ([]byte, error) {
	c := begin(ctx)
	defer c.end()
	c.use(&k.life, "the key")
	return c.proveJob(c.startJob(k.engine, input, options), k.key)
}

// VerifyFilecoin returns a nil error only if the proof proves the input. keys is the folder of
// parameters, a .vk or a .params. A caveat that is not empty says what could not be checked, such
// as the challenges of a PoRep that has no miner.
func (e *Engine) VerifyFilecoin(ctx context.Context, keys, input Input, proof []byte, options FilecoinOptions) (caveat string, err error) {
	c := begin(ctx)
	defer c.end()
	c.use(&e.life, "the engine")
	key, given := c.borrow(keys, "the key"), c.borrow(Bytes(proof), "the proof")
	job := c.startJob(e, input, options)
	if c.err != nil || !c.checkJob(job, C.proofhouse_job_verify(job, key, given, nil, c.cause)) {
		return "", c.err
	}
	return C.GoString(C.proofhouse_job_result(job).caveat), nil
}
