package proofhouse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func expect(t *testing.T, err, wanted error, fragment string) {
	t.Helper()
	if !errors.Is(err, wanted) || (err != nil && !strings.Contains(err.Error(), fragment)) {
		t.Errorf("got %v, and wanted %v with %q", err, wanted, fragment)
	}
}

func TestGoroutinesShareAKeyThatOutlivesItsBytesAndItsEngine(t *testing.T) {
	engine := newEngine(t, Options{Threads: 2, ResidentKeys: true})
	contents := must(os.ReadFile("factors.zkey"))
	key := must(engine.OpenKey(background, Bytes(contents)))
	generator := must(engine.OpenGenerator(background, File("factors.wasm"), GeneratorOptions{}))
	defer generator.Close()
	clear(contents)
	engine.Close()
	var group sync.WaitGroup
	for a := 2; a < 20; a++ {
		group.Add(1)
		go func(a int) {
			defer group.Done()
			proof := must(key.FullProve(background, generator, Bytes(fmt.Appendf(nil, `{"a": %d, "b": 2}`, a))))
			if product := parsed[[]string](proof.Public)[0]; product != fmt.Sprint(2*a) {
				t.Errorf("2 * %d is not %s", a, product)
			}
		}(a)
	}
	group.Wait()
	key.Close()
	_, err := key.Prove(background, File("factors.wtns"))
	expect(t, err, ErrBadArgument, "the key is not open")
	_, err = engine.OpenKey(background, File("factors.zkey"))
	expect(t, err, ErrBadArgument, "the engine is not open")
}

func TestADeadlineEndsACallThatGoesOnAfterAClose(t *testing.T) {
	engine := newEngine(t, Options{})
	generator := must(engine.OpenGenerator(background, File("endless.wasm"), GeneratorOptions{}))
	ctx, cancel := context.WithTimeout(background, time.Second)
	defer cancel()
	time.AfterFunc(500*time.Millisecond, generator.Close)
	_, err := generator.Witness(ctx, File("endless.json"))
	expect(t, err, context.DeadlineExceeded, "")
	_, err = engine.OpenKey(ctx, File("factors.zkey"))
	expect(t, err, context.DeadlineExceeded, "")
}

func TestOptionsReachTheLibrary(t *testing.T) {
	_, err := NewEngine(Options{Backend: "abacus"})
	expect(t, err, ErrBadArgument, "abacus")
	key := must(newEngine(t, Options{MemoryLimit: 1 << 20}).OpenKey(background, File("factors.zkey")))
	defer key.Close()
	_, err = key.Prove(background, File("factors.wtns"))
	expect(t, err, ErrNoMemory, "too low")
	_, err = key.Prove(background, File("factors.wtns\x00"))
	expect(t, err, ErrBadArgument, "zero byte")
	options := GeneratorOptions{Symbols: Bytes(must(os.ReadFile("factors.sym")))}
	generator := must(newEngine(t, Options{}).OpenGenerator(background, File("factors.wasm"), options))
	defer generator.Close()
	_, err = generator.Witness(background, File("one.json"))
	expect(t, err, ErrInvalid, "main.first")
}
