/* WindowPoSt and WinningPoSt. A request is one partition, with a vanilla proof for each sector. */
#ifndef PH_FILECOIN_POST_KIND_H
#define PH_FILECOIN_POST_KIND_H

#include "filecoin/common/kind.h"

/* A vanilla's `opened` is a ph_post. */
extern const ph_filecoin_kind ph_window_kind;
extern const ph_filecoin_kind ph_winning_kind;

#endif
