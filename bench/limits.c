/* Prints what a product costs on each vector back end that can run here. */
#include "backend/select.h"

#include <stdio.h>

double time_product_bn254_avx2(void), time_product_bls12_381_avx2(void);
double time_product_bn254_ifma(void), time_product_bls12_381_ifma(void);

static void report(const char *backend, double (*narrow)(void), double (*wide)(void))
{
    ph_backend_choice choice;
    ph_error error;
    if (ph_backend_select(&choice, backend, &error) == PH_OK)
        printf("%s: %.2f ns at 254 bits, %.2f ns at 381 bits\n", backend, narrow(), wide());
}

int main(void)
{
    report("ifma", time_product_bn254_ifma, time_product_bls12_381_ifma);
    report("avx2", time_product_bn254_avx2, time_product_bls12_381_avx2);
    return 0;
}
