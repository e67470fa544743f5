/* Any bytes give an error, or a platform with usable figures that loads again as itself. The file
 * is a platform, or else an array that holds overrides for a built-in one. */
#include "base/json.h"
#include "platforms/platform.h"
#include "tests/fuzz/input.h"

#include <assert.h>

static void check(const tl_platform *platform)
{
    const int32_t last = tl_platform_nodes(platform) - 1;
    const tl_node_spec *const node = tl_platform_node(platform, last);
    assert(node->cores > 0 && node->network_bandwidth > 0 && node->local_bandwidth > 0);
    for (int32_t gpu = 0; gpu < node->gpus; gpu++)
        assert(tl_platform_gpu(platform, last, gpu)->d2h_bandwidth > 0);
    const tl_kernel_model *const model = tl_platform_kernel(platform, TL_GPU, TL_DOUBLE, "trsm");
    assert(!model || (tl_kernel_rate(model, 1) > 0 && tl_kernel_rate(model, 1e9) > 0));

    tl_platform *again = NULL;
    tl_error error;
    const bool loads =
        tl_platform_from_json(tl_platform_json(platform), "printed", NULL, &again, &error);
    assert(loads && json_equal(tl_platform_json(platform), tl_platform_json(again)));
    tl_platform_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    json_t *json;
    tl_error error;
    tl_mute_warnings(true);
    if (!tl_json_load(fuzz_file(bytes, count), &json, &error))
        return 0;
    tl_platform *platform;
    if (json_is_array(json) ? tl_platform_load("mirage", json_array_get(json, 0), &platform, &error)
                            : tl_platform_from_json(json, "input", NULL, &platform, &error)) {
        check(platform);
        tl_platform_destroy(platform);
    }
    json_decref(json);
    return 0;
}
