#pragma once

// Input, Block and Formula are in the installed header. Inside cuttle they come with the types that it only declares.
#include "basic/log.hpp"
#include "basic/vec3.hpp"
#include "cuttle/error.hpp"
#include "cuttle/input.hpp"
