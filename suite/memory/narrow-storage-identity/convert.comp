#include "../narrow-storage-convert/convert.comp"
