package main

import (
	"context"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

//go:embed proving.proto
var definition string

var service = compileService()

func compileService() protoreflect.ServiceDescriptor {
	source := protocompile.SourceAccessorFromMap(map[string]string{"proving.proto": definition})
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{Accessor: source}}
	files, err := compiler.Compile(context.Background(), "proving.proto")
	must(err)
	return files[0].Services().Get(0)
}

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

type requestFile struct {
	Kind            string
	RegisteredProof uint64 `json:"registered_proof"`
	Miner           uint64
	SectorNumber    uint64 `json:"sector_number"`
	PartitionIndex  uint32 `json:"partition_index"`
	Randomness      hexBytes
	CommROld        hexBytes `json:"comm_r_old"`
	CommRNew        hexBytes `json:"comm_r_new"`
	CommDNew        hexBytes `json:"comm_d_new"`
	VanillaProofs   [][]byte `json:"vanilla_proofs"`
}

var sectorSizes = [...]uint64{2 << 10, 8 << 20, 512 << 20, 32 << 30, 64 << 30}

// curioFields gives the fields that Curio sets for such a proof. It proves each partition of a
// deadline as a WindowPoSt of its own, with the index 0, so they all have the same request id.
func curioFields(r requestFile) (map[string]any, error) {
	fields := map[string]any{
		"registered_proof": r.RegisteredProof,
		"sector_size":      sectorSizes[r.RegisteredProof%uint64(len(sectorSizes))],
		"miner_id":         r.Miner,
	}
	describe := func(kind, priority, id string) {
		fields["proof_kind"], fields["priority"], fields["request_id"] = kind, priority, id
	}
	start := []byte(r.Randomness[:min(8, len(r.Randomness))])
	switch r.Kind {
	case "porep":
		describe("POREP", "NORMAL", fmt.Sprintf("porep-%d-%d", r.Miner, r.SectorNumber))
		fields["sector_number"], fields["vanilla_proof"] = r.SectorNumber, r.VanillaProofs[0]
		return fields, nil
	case "snap":
		describe("SNAP", "NORMAL", fmt.Sprintf("snap-%d-%d", r.Miner, r.SectorNumber))
		fields["sector_number"], fields["comm_r_old"] = r.SectorNumber, r.CommROld
		fields["comm_r_new"], fields["comm_d_new"] = r.CommRNew, r.CommDNew
	case "window":
		describe("WINDOW", "HIGH", fmt.Sprintf("wdpost-%d-%d-%d", r.Miner, r.PartitionIndex, start))
		fields["randomness"], fields["partition_index"] = r.Randomness, r.PartitionIndex
	case "winning":
		describe("WINNING", "CRITICAL", fmt.Sprintf("winpost-%d-%x", r.Miner, start))
		fields["randomness"] = r.Randomness
	default:
		return nil, fmt.Errorf("there is no kind %q", r.Kind)
	}
	fields["vanilla_proofs"] = r.VanillaProofs
	return fields, nil
}

// submissionOf gives the JSON form of the request that sends the order's file.
func submissionOf(o order) ([]byte, error) {
	var request requestFile
	text, err := os.ReadFile(o.File)
	if err == nil {
		err = json.Unmarshal(text, &request)
	}
	if err != nil {
		return nil, err
	}
	fields, err := curioFields(request)
	if err == nil && o.Request != nil {
		err = json.Unmarshal(o.Request, &fields)
	}
	if err != nil {
		return nil, err
	}
	if o.Method == "Prove" {
		return json.Marshal(map[string]any{"submit": fields})
	}
	return json.Marshal(fields)
}

func buildRequest(method protoreflect.MethodDescriptor, o order) (*dynamicpb.Message, error) {
	request := dynamicpb.NewMessage(method.Input())
	text := []byte(o.Request)
	var err error
	if o.File != "" {
		text, err = submissionOf(o)
	}
	if err == nil && text != nil {
		err = protojson.Unmarshal(text, request)
	}
	return request, err
}
