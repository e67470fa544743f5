#include "base/decimal.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/suggest.h"
#include "base/units.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void quantities_are_read_as_people_write_them(void **state)
{
    (void)state;
    const struct {
        const char *text;
        tl_unit unit;
        double value;
    } cases[] = {
        {"5GiB", TL_UNIT_BYTES, 5368709120.0},
        {" 5 gib ", TL_UNIT_BYTES, 5368709120.0},
        {"512MB", TL_UNIT_BYTES, 512e6},
        {"1.5KiB", TL_UNIT_BYTES, 1536},
        {"4096", TL_UNIT_BYTES, 4096},
        {"2EB", TL_UNIT_BYTES, 2e18},
        {"8 GB/s", TL_UNIT_BYTES_PER_SECOND, 8e9},
        {"8\u00a0GB/S", TL_UNIT_BYTES_PER_SECOND, 8e9},
        {"56Gb/s", TL_UNIT_BYTES_PER_SECOND, 7e9},
        {"56Gbps", TL_UNIT_BYTES_PER_SECOND, 7e9},
        {"56 gbit/s", TL_UNIT_BYTES_PER_SECOND, 7e9},
        {"10us", TL_UNIT_SECONDS, 1e-5},
        {"10 \u00b5s", TL_UNIT_SECONDS, 1e-5},
        {"2MS", TL_UNIT_SECONDS, 2e-3},
        {"1.5Tflop/s", TL_UNIT_FLOPS_PER_SECOND, 1.5e12},
        {"300 GFLOPS", TL_UNIT_FLOPS_PER_SECOND, 3e11},
        {"1e-10", TL_UNIT_NONE, 1e-10},
    };
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        double value;
        tl_error error = {0};
        if (!tl_parse_quantity(cases[i].text, cases[i].unit, &value, &error) ||
            value != cases[i].value)
            fail_msg("%s: %g %s", cases[i].text, value, error.message);
    }
}

static void doubtful_quantities_are_refused_with_the_cause(void **state)
{
    (void)state;
    const struct {
        const char *text;
        tl_unit unit;
        const char *cause;
    } cases[] = {
        {"8G", TL_UNIT_BYTES, "GiB for powers of 1024"},
        {"1,5GB", TL_UNIT_BYTES, "comma"},
        {"8gb/s", TL_UNIT_BYTES_PER_SECOND, "bits or bytes"},
        {"8GB", TL_UNIT_BYTES_PER_SECOND, "not a bandwidth"},
        {"8GB/s", TL_UNIT_BYTES, "not a size"},
        {"nan", TL_UNIT_NONE, "not a number"},
        {"0x10", TL_UNIT_NONE, "not a number"},
        {"1 000", TL_UNIT_NONE, "not a number"},
        {"4k", TL_UNIT_NONE, "not a number"},
        {"", TL_UNIT_SECONDS, "not a time"},
        {"1e300EB", TL_UNIT_BYTES, "too large"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        double value;
        tl_error error;
        assert_false(tl_parse_quantity(cases[i].text, cases[i].unit, &value, &error));
        assert_int_equal(error.status, TL_EXIT_USAGE);
        assert_mentions(error.message, cases[i].cause);
    }
}

static void quantities_are_printed_for_people(void **state)
{
    (void)state;
    assert_string_equal(tl_format_quantity(12.43e9, TL_UNIT_BYTES).text, "12.4 GB");
    assert_string_equal(tl_format_quantity(999.7e6, TL_UNIT_BYTES).text, "1 GB");
    assert_string_equal(tl_format_quantity(0, TL_UNIT_BYTES).text, "0 B");
    assert_string_equal(tl_format_quantity(3.1e-3, TL_UNIT_SECONDS).text, "3.1 ms");
    assert_string_equal(tl_format_quantity(4379.44, TL_UNIT_SECONDS).text, "4379 s");
    assert_string_equal(tl_format_size(24 << 20).text, "24MiB");
    assert_string_equal(tl_format_size(1441.0 * (1 << 20)).text, "1441MiB");
}

static void a_printed_size_is_enough_and_not_much_more(void **state)
{
    (void)state;
    tl_random random = tl_random_stream(1, 0);
    for (int i = 0; i < 10000; i++) {
        const double bytes = floor(exp2(62 * tl_random_unit(&random)));
        double read;
        tl_error error;
        assert_true(tl_parse_quantity(tl_format_size(bytes).text, TL_UNIT_BYTES, &read, &error));
        assert_true(read >= bytes && read <= 1.011 * bytes);
    }
}

static void decimals_equal_those_of_strtod(void **state)
{
    (void)state;
    tl_random random = tl_random_stream(2, 0);
    for (int i = 0; i < 200000; i++) {
        const int spread = i % 4 ? 100 : 1074;
        const double number = ldexp(tl_random_unit(&random) - 0.5,
                                    (int)tl_random_below(&random, 2 * (uint64_t)spread) - spread);
        char text[512];
        const int digits = (int)tl_random_below(&random, 25);
        snprintf(text, sizeof text, i % 3 ? "%.*e" : "%.*f", digits, isinf(number) ? 0 : number);
        const double expected = strtod(text, NULL);
        char *const exponent = strchr(text, 'e');
        if (exponent && i % 2)
            *exponent = 'D';
        double value;
        assert_ptr_equal(tl_scan_decimal(text, &value), text + strlen(text));
        assert_memory_equal(&value, &expected, sizeof value);
    }
}

static void the_nearest_name_survives_slips_and_abbreviation(void **state)
{
    (void)state;
    const char *const names[] = {"fifo", "lifo", "byij", "hpl", "cholesky"};
    assert_string_equal(tl_nearest_name("byji", names, 5), "byij");
    assert_string_equal(tl_nearest_name("LIFO", names, 5), "lifo");
    assert_string_equal(tl_nearest_name("chol", names, 5), "cholesky");
    assert_null(tl_nearest_name("any", names, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_read_as_people_write_them),
        cmocka_unit_test(doubtful_quantities_are_refused_with_the_cause),
        cmocka_unit_test(quantities_are_printed_for_people),
        cmocka_unit_test(a_printed_size_is_enough_and_not_much_more),
        cmocka_unit_test(decimals_equal_those_of_strtod),
        cmocka_unit_test(the_nearest_name_survives_slips_and_abbreviation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
