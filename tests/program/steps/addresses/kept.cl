typedef struct { global uint *word; } Slot;

kernel void keep(global Slot *slot, global uint *words) { slot->word = words + AT; }
kernel void follow(global Slot *slot) { *slot->word = 20; }
