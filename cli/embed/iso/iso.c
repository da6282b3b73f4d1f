#include "iso.h"

#include "common/status.h"

void iso_embed(const struct request *request)
{
    errx(STATUS_TROUBLE, "%s: this build cannot guard ISO images", request->input);
}

void iso_inspect(const struct request *request)
{
    errx(STATUS_TROUBLE, "%s: this build cannot inspect ISO images", request->input);
}
