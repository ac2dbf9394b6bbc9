// A client of cuzk.v1.ProvingEngine that connects and calls as Curio does, on Curio's versions of
// grpc-go and protobuf.
//
// Usage: curio-client ADDRESS
//
// Each line of standard input is an order, in JSON. Orders run at once, on one connection, and each
// gives one line of output when it ends:
//
//	{"id": 1, "method": "Prove", "file": "request.json"}
//	{"id": 2, "method": "AwaitProof", "request": {"job_id": "..."}, "timeout": "5s"}
//	{"cancel": 1}
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

const (
	largestMessage = 256 << 20
	proveTimeout   = 30 * time.Minute
)

type order struct {
	ID     int
	Method string
	// The request, in protobuf's JSON form. With File, it overrides fields of the submission.
	Request json.RawMessage
	// A Proofhouse request file, to be sent as Curio would send it.
	File    string
	Timeout string
	Cancel  int
}

type outcome struct {
	ID      int             `json:"id"`
	Code    string          `json:"code"`
	Message string          `json:"message"`
	Reply   json.RawMessage `json:"reply"`
	Seconds float64         `json:"seconds"`
}

func connect(address string) (*grpc.ClientConn, error) {
	if !strings.HasPrefix(address, "unix:") {
		address = "dns:///" + address
	}
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage),
			grpc.MaxCallSendMsgSize(largestMessage)))
}

func call(ctx context.Context, connection *grpc.ClientConn, o order) (outcome, error) {
	method := service.Methods().ByName(protoreflect.Name(o.Method))
	if method == nil {
		return outcome{}, fmt.Errorf("there is no method %q", o.Method)
	}
	request, err := buildRequest(method, o)
	timeout := proveTimeout
	if err == nil && o.Timeout != "" {
		timeout, err = time.ParseDuration(o.Timeout)
	}
	if err != nil {
		return outcome{}, err
	}
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	reply := dynamicpb.NewMessage(method.Output())
	start := time.Now()
	ended := status.Convert(
		connection.Invoke(ctx, fmt.Sprintf("/%s/%s", service.FullName(), o.Method), request, reply))
	seconds := time.Since(start).Seconds()
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(reply)
	return outcome{o.ID, ended.Code().String(), ended.Message(), text, seconds}, err
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("Usage: curio-client ADDRESS")
	}
	connection, err := connect(os.Args[1])
	must(err)
	defer connection.Close()

	var running sync.WaitGroup
	var printing sync.Mutex
	cancels := map[int]context.CancelFunc{}
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			break
		} else {
			must(err)
		}
		if cancel, isKnown := cancels[o.Cancel]; isKnown && o.Method == "" {
			cancel()
			continue
		}
		ctx, cancel := context.WithCancel(context.Background())
		cancels[o.ID] = cancel
		running.Go(func() {
			ended, err := call(ctx, connection, o)
			must(err)
			printing.Lock()
			defer printing.Unlock()
			must(json.NewEncoder(os.Stdout).Encode(ended))
		})
	}
	running.Wait()
}
