/* Preloaded, it makes OpenBLAS seem to have chosen the kernels that TILELAB_BLAS_CORE names. */
#include <stdlib.h>

__attribute__((visibility("default"))) char *openblas_get_corename(void);

char *openblas_get_corename(void)
{
    return getenv("TILELAB_BLAS_CORE");
}
