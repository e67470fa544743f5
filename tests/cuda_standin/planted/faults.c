/* Uses the stand-in correctly but for the one fault that its argument names, to show that the
 * stand-in catches it. Exits with 0 if the numbers come back right, and with 1 if not. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <string.h>

static const char *planted;

static bool plants(const char *fault)
{
    return strcmp(planted, fault) == 0;
}

int main(int argc, char **argv)
{
    planted = argc > 1 ? argv[1] : "none";
    static double host[] = {3, 5, 7};
    double *device = NULL;
    cudaStream_t copying = NULL, computing = NULL;
    cublasHandle_t blas = NULL;
    cudaMalloc((void **)&device, plants("overrun") ? sizeof host - 1 : sizeof host);
    if (!plants("unpinned"))
        cudaHostRegister(host, sizeof host, cudaHostRegisterDefault);
    cudaStreamCreateWithFlags(&copying, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&computing, cudaStreamNonBlocking);
    cublasCreate(&blas);
    if (!plants("default-stream"))
        cublasSetStream(blas, computing);
    if (plants("tf32"))
        cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH);

    if (!plants("no-load"))
        cudaMemcpyAsync(device, host, sizeof host, cudaMemcpyHostToDevice, copying);
    if (!plants("read-races-write"))
        cudaStreamSynchronize(copying);
    if (plants("host-access"))
        host[0] = device[0];
    if (plants("wrong-device"))
        cudaSetDevice(1);
    const double one = 1;
    cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one,
                plants("host-operand") ? host : device, 1, device + 1, 1, &one, device + 2, 1);
    if (plants("write-races-read"))
        cudaMemcpyAsync(device, host, sizeof *host, cudaMemcpyHostToDevice, copying);
    cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, computing);
    if (plants("early-unpin"))
        cudaHostUnregister(host);
    if (!plants("no-wait"))
        cudaStreamSynchronize(computing);

    const bool right = host[2] == 3 * 5 + 7;
    cublasDestroy(blas);
    return right ? 0 : 1;
}
