/* Flame graphs, as inline SVG. */
#ifndef AS_REPORT_FLAME_H
#define AS_REPORT_FLAME_H

#include "assay/report/document.h"

/* For each arm that has a profile. Where both have, the graphs share a scale and are coloured by
 * change, so a call that vanished shows in the first, and a new one in the second. */
as_drawing as_draw_flames;

#endif
