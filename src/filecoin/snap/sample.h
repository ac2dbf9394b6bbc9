/* A made-up SnapDeals request. */
#ifndef PH_FILECOIN_SNAP_SAMPLE_H
#define PH_FILECOIN_SNAP_SAMPLE_H

#include "filecoin/common/sample.h"

ph_sample_writer ph_snap_write_sample;

#endif
