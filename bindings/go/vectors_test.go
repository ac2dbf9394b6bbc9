package proofhouse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"
)

var background = context.Background()

// tests/bindings installs the library, and makes the folder of bindings/vectors.json.
func TestMain(m *testing.M) {
	if err := os.Chdir(os.Getenv("PROOFHOUSE_VECTORS")); err != nil {
		fmt.Println("These tests need the folder that `make test-bindings` makes:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed[T any](text []byte) (value T) {
	return *must(&value, json.Unmarshal(text, &value))
}

func newEngine(t *testing.T, options Options) *Engine {
	engine := must(NewEngine(options))
	t.Cleanup(engine.Close)
	return engine
}

type vector struct {
	Call      string
	Files     []string
	Public    []string
	Equals    string
	Valid     *bool
	Status    Status
	Message   string
	PathsOnly bool `json:"paths_only"`
}

// run gives a Proof, bytes or nothing.
func run(engine *Engine, call string, files []Input) (result any, err error) {
	var generator *Generator
	if call == "full_prove" || call == "witness" {
		if generator, err = engine.OpenGenerator(background, files[1], GeneratorOptions{}); err != nil {
			return nil, err
		}
		defer generator.Close()
	}
	var key *Key
	if place, hasKey := map[string]int{"full_prove": 2, "prove": 0, "verification_key": 0}[call]; hasKey {
		if key, err = engine.OpenKey(background, files[place]); err != nil {
			return nil, err
		}
		defer key.Close()
	}
	switch call {
	case "full_prove":
		return key.FullProve(background, generator, files[0])
	case "prove":
		return key.Prove(background, files[1])
	case "witness":
		return generator.Witness(background, files[0])
	case "verification_key":
		return key.VerificationKey()
	}
	return nil, engine.Verify(background, files[0], files[1], files[2])
}

func isRight(engine *Engine, v vector, arePaths bool, result any, err error) bool {
	var failure *Error
	switch {
	case v.Status != 0:
		return errors.Is(err, v.Status) && errors.As(err, &failure) && (!arePaths || failure.Message == v.Message)
	case v.Valid != nil && !*v.Valid:
		return errors.Is(err, ErrInvalid)
	case err != nil:
		return false
	}
	switch result := result.(type) {
	case Proof:
		verdict := engine.Verify(background, File("vk.json"), Bytes(result.Public), Bytes(result.Proof))
		return verdict == nil && reflect.DeepEqual(parsed[[]string](result.Public), v.Public)
	case json.RawMessage:
		return reflect.DeepEqual(parsed[any](result), parsed[any](must(os.ReadFile(v.Equals))))
	case []byte:
		return bytes.Equal(result, must(os.ReadFile(v.Equals)))
	}
	return v.Valid != nil
}

func TestVectors(t *testing.T) {
	engine := newEngine(t, Options{})
	for _, v := range parsed[struct{ Cases []vector }](must(os.ReadFile("vectors.json"))).Cases {
		for _, arePaths := range []bool{true, v.PathsOnly} {
			var files []Input
			for _, name := range v.Files {
				if arePaths {
					files = append(files, File(name))
				} else {
					files = append(files, Bytes(must(os.ReadFile(name))))
				}
			}
			if result, err := run(engine, v.Call, files); !isRight(engine, v, arePaths, result, err) {
				t.Errorf("%+v, with paths %v: got the error %v", v, arePaths, err)
			}
		}
	}
}
