#!/usr/bin/env python3
"""Writes vulkan.txt from Khronos's registry: update.py /usr/share/vulkan/registry/vk.xml > vulkan.txt"""

import re
import sys
import xml.etree.ElementTree as ElementTree

root = ElementTree.parse(sys.argv[1]).getroot()


def for_vulkan(element, key="api"):
    return "vulkan" in element.get(key, "vulkan").split(",")


def preference(name):
    """Where two extensions offer the same thing, Khronos's comes first."""
    return ({"KHR": 0, "EXT": 1}.get(name.split("_")[1], 2), name)


extensions = {e.get("name"): e for e in root.find("extensions") if for_vulkan(e, "supported")}
types = {t.get("name"): t for t in root.find("types") if t.get("category") == "struct" and for_vulkan(t)}
numbers = {e.get("name"): int(e.get("value")) for e in root.find("enums[@name='VkStructureType']") if e.get("value")}
for owner in [*root.findall("feature"), *extensions.values()]:
    for e in owner.iterfind("require/enum[@extends='VkStructureType']"):
        if e.get("value"):
            numbers[e.get("name")] = int(e.get("value"))
        elif e.get("offset"):
            block = int(e.get("extnumber") or owner.get("number"))
            numbers[e.get("name")] = 10**9 + 1000 * (block - 1) + int(e.get("offset"))


def dependencies(name):
    named = dict.fromkeys(re.findall(r"VK_\w+", extensions[name].get("depends", "")))
    return [n for n in named if n in extensions and extensions[n].get("promotedto") != "VK_VERSION_1_1"]


def needs_instance(name):
    return extensions[name].get("type") == "instance" or any(map(needs_instance, dependencies(name)))


def features(owner, structure, members=None):
    flags = [m.find("name").text for m in types[members or structure].iter("member") if m.find("type").text == "VkBool32"]
    print("features", owner, numbers[types[structure].find("member").get("values")], *flags)


def condition(enable):
    if enable.get("version"):
        return "vulkan1." + enable.get("version")[-1]
    if enable.get("member") == "subgroupSupportedOperations":
        first, *rest = enable.get("value").removeprefix("VK_SUBGROUP_FEATURE_").removesuffix("_BIT").lower().split("_")
        return "SubgroupSupportedOperations." + first + "".join(word.title() for word in rest)
    return enable.get("feature") or enable.get("member") or enable.get("extension")


patch = next(t.find("name").tail for t in root.find("types") if t.findtext("name") == "VK_HEADER_VERSION" and for_vulkan(t))
print(f"# Written by update.py from the Vulkan registry, header version {patch.strip()}. mod.rs describes the rows.")
features("VK_KHR_get_physical_device_properties2", "VkPhysicalDeviceFeatures2", "VkPhysicalDeviceFeatures")
features("VK_KHR_shader_draw_parameters", "VkPhysicalDeviceShaderDrawParametersFeatures")
features("vulkan1.2", "VkPhysicalDeviceVulkan12Features")
for name in sorted(extensions, key=preference):
    if needs_instance(name):
        print("instance", name)
        continue
    print("extension", name, *dependencies(name))
    # The structures of a provisional extension may still change.
    named = [] if extensions[name].get("provisional") else extensions[name].iterfind("require/type")
    named = [types[t.get("name")].get("alias", t.get("name")) for t in named if t.get("name") in types]
    for structure in dict.fromkeys(named):
        if "VkPhysicalDeviceFeatures2" in types[structure].get("structextends", "").split(","):
            features(name, structure)
for item in [*root.find("spirvextensions"), *root.find("spirvcapabilities")]:
    enables = item.findall("enable")
    # A device can have an extension without its feature.
    if any(e.get("feature") for e in enables):
        enables = [e for e in enables if not e.get("extension")]
    enables.sort(key=lambda e: (bool(e.get("version")), preference(e.get("extension", "VK_KHR"))))
    conditions = dict.fromkeys(map(condition, enables))
    if conditions and "vulkan1.0" not in conditions:
        print("spirv", item.get("name"), "|".join(conditions))
