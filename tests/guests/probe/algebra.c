/* Prints which kernels OpenBLAS chose, and the exact results of a few routines of BLAS and LAPACK.
 */
#include <cblas.h>
#include <stdio.h>

enum {
    N = 150
};

void dgesv_(const int *n, const int *columns, double *a, const int *a_rows, int *pivots, double *b,
            const int *b_rows, int *status);

int main(void)
{
    static double a[N * N], b[N * N], c[N * N];
    static float narrow[N * N], product[N * N];
    int pivots[N], status, n = N;
    for (int i = 0; i < N * N; i++) {
        a[i] = (double)(i * 7919 % 1009) / 997 - 0.5;
        narrow[i] = b[i] = 1.0 / (1 + i % 211);
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, N, N, N, 1.1, a, N, b, N, 0, c, N);
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, N, N, N, 0.3F, narrow, N, narrow, N, 0,
                product, N);
    dgesv_(&n, &n, a, &n, pivots, c, &n, &status);
    printf("%s %d %a\n", openblas_get_corename(), status, cblas_dnrm2(N * N, c, 1));
    for (int i = 0; i < N * N; i += 97)
        printf("%a %a\n", c[i], product[i]);
    return 0;
}
