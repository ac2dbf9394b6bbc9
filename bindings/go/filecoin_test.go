package proofhouse

import (
	"context"
	"encoding/hex"
	"os"
	"testing"
)

var parameters = File("filecoin/parameters")

// readRequest gives the fields of a request file, whose vanilla proofs rust-fil-proofs made.
func readRequest(name string) Request {
	file := parsed[struct {
		Kind            Kind
		RegisteredProof int64    `json:"registered_proof"`
		VanillaProofs   [][]byte `json:"vanilla_proofs"`
		Randomness      string
		CommROld        string `json:"comm_r_old"`
		CommRNew        string `json:"comm_r_new"`
		CommDNew        string `json:"comm_d_new"`
	}](must(os.ReadFile("filecoin/" + name)))
	decode := func(text string) []byte { return must(hex.DecodeString(text)) }
	return Request{
		Kind: file.Kind, RegisteredProof: file.RegisteredProof, VanillaProofs: file.VanillaProofs,
		Randomness: decode(file.Randomness), CommROld: decode(file.CommROld),
		CommRNew: decode(file.CommRNew), CommDNew: decode(file.CommDNew),
	}
}

func TestBothPoStsAreProvedAndVerified(t *testing.T) {
	engine := newEngine(t, Options{})
	for _, name := range []string{"window-full.json", "winning.json"} {
		input, file := readRequest(name).Input(), File("filecoin/"+name)
		key := must(engine.OpenFilecoinKey(background, parameters, input))
		defer key.Close()
		for _, proof := range [][]byte{
			must(engine.ProveFilecoin(background, parameters, input, FilecoinOptions{})),
			must(key.ProveFilecoin(background, file, FilecoinOptions{})),
		} {
			_, err := engine.VerifyFilecoin(background, parameters, file, proof, FilecoinOptions{})
			expect(t, err, nil, "")
			proof[0] ^= 0x20 // This negates A.
			_, err = engine.VerifyFilecoin(background, parameters, file, proof, FilecoinOptions{})
			expect(t, err, ErrInvalid, "")
		}
	}
}

func TestRustsSealAndUpdateProofsAreAccepted(t *testing.T) {
	engine := newEngine(t, Options{})
	seal := Request{Kind: PoRep, VanillaProofs: [][]byte{must(os.ReadFile("filecoin/2KiB.json"))}}
	for stem, request := range map[string]Request{"2KiB": seal, "snap-2KiB": readRequest("snap-2KiB.json")} {
		key, proof := File("filecoin/"+stem+".vk"), must(os.ReadFile("filecoin/"+stem+".proof"))
		caveat, err := engine.VerifyFilecoin(background, key, request.Input(), proof, FilecoinOptions{})
		expect(t, err, nil, "")
		if (caveat != "") != (request.Kind == PoRep) {
			t.Errorf("%s has the caveat %q", stem, caveat)
		}
	}
}

func TestAFailureSaysWhoseFaultItIs(t *testing.T) {
	engine := newEngine(t, Options{})
	request := readRequest("winning.json")
	_, err := engine.ProveFilecoin(background, File("absent/"), request.Input(), FilecoinOptions{})
	expect(t, err, ErrIO, "is missing")
	faults := [2]Fault{err.(*Error).Fault}
	request.Randomness = nil
	_, err = engine.ProveFilecoin(background, parameters, request.Input(), FilecoinOptions{})
	expect(t, err, ErrBadInput, "randomness")
	if faults[1] = err.(*Error).Fault; faults != [2]Fault{MachineFault, InputFault} {
		t.Errorf("the faults are %v", faults)
	}
}

func TestEndingTheContextCancelsAJobThatHasStarted(t *testing.T) {
	engine := newEngine(t, Options{})
	key := must(engine.OpenFilecoinKey(background, parameters, File("filecoin/winning.json")))
	defer key.Close()
	ctx, cancel := context.WithCancel(background)
	c := begin(ctx)
	defer c.end()
	job := c.startJob(engine, File("filecoin/winning.json"), FilecoinOptions{})
	cancel()
	// The cancellation reaches the job from another goroutine, so a first proof may still succeed.
	for i := 0; i < 100 && c.err == nil; i++ {
		_, _ = c.proveJob(job, key.key)
	}
	expect(t, c.err, context.Canceled, "")
}
