/* Preloaded, it keeps rank 0 from exiting until mpirun ends it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((destructor)) static void linger(void)
{
    const char *const rank = getenv("OMPI_COMM_WORLD_RANK");
    if (rank && strcmp(rank, "0") == 0)
        for (;;)
            pause();
}
