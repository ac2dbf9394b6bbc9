// Times circom's C++ witness generator with its circuit in memory, from input JSON to a .wtns that
// is thrown away. It is compiled in the folder that `circom --c` wrote, in place of main.cpp.
// Usage: repeat CIRCUIT.dat INPUT.json COUNT
#define main unused_main
#include "main.cpp"
#undef main

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    Circom_Circuit *circuit = loadCircuit(argv[1]);
    const int count = atoi(argv[3]);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++) {
        Circom_CalcWit run(circuit);
        loadJson(&run, argv[2]);
        writeBinWitness(&run, "/dev/null");
        // Its destructor frees nothing, and fresh pages for each witness would slow it down.
        delete[] run.signalValues;
        delete[] run.componentMemory;
    }
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    printf("witness: %.4f ms\n", time.count() / count);
}
