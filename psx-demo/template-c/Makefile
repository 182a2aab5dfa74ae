# `hmd8 build` runs this, and `hmd8 run` then starts build/game.exe with build/disc as its disc.
HMD8 ?= hmd8
CROSS ?= $(if $(shell command -v mipsel-none-elf-gcc),mipsel-none-elf-,mipsel-linux-gnu-)

MACHINE = -march=r3000 -mabi=32 -msoft-float -mno-abicalls -fno-pic -G0 -ffreestanding -nostdlib
CFLAGS = $(MACHINE) -std=c99 -O2 -Wall -Wextra -Werror -fno-stack-protector -ffunction-sections -fdata-sections
OBJECTS = $(patsubst src/%.c,build/%.o,$(wildcard src/*.c))

build/game.exe: $(OBJECTS) .hmd8/libhmd8.a psexe.ld
	$(CROSS)gcc $(MACHINE) -static -T psexe.ld -Wl,--gc-sections,--build-id=none,-Map=build/game.map \
		$(OBJECTS) .hmd8/libhmd8.a -o build/game.elf
	$(CROSS)objcopy -O binary build/game.elf $@

build/%.o: src/%.c build/hero.h build/levels.h
	$(CROSS)gcc $(CFLAGS) -I.hmd8 -Ibuild -MMD -c $< -o $@

# A newer library comes with a newer cooker.
build/hero.h: Makefile .hmd8/libhmd8.a | build
	"$(HMD8)" cook assets/models/hmd8/fox.mdl --anim tracks --flexes blink --quiet \
		-o build/hero.hmd8 --header $@ --depfile build/hero.d

build/levels.h: Makefile .hmd8/libhmd8.a | build
	"$(HMD8)" pool levels.toml --quiet -o build/disc --header $@ --depfile build/levels.d

.hmd8/libhmd8.a:
	"$(HMD8)" library -o .hmd8

build:
	mkdir build

-include $(wildcard build/*.d)
