/* Warnings about --set overrides that the other options leave without effect. */
#ifndef TL_CONFIG_MASKED_H
#define TL_CONFIG_MASKED_H

#include "base/options.h"
#include "engine/setup.h"

void tl_warn_of_masked_overrides(const tl_settings *settings, const tl_setup *setup);

#endif
