#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

int main(void)
{
    static unsigned char pixels[64 * 64 * 3];
    return !stbi_write_jpg("/dev/null", 64, 64, 3, pixels, 80);
}
