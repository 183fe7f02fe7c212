// What the validation layers, the driver and the loader say through `VK_EXT_debug_utils`.
import koffi from 'koffi';
import { VK } from './api.generated.js';
import type { Commands, VulkanError } from './loader.js';
import { type Handle, NULL, pack, queryHandle, unpack } from './structs.js';

const REMARKS_KEPT = 8;

export class Messages {
  readonly #errors: string[] = [];
  /** Drivers also log errors that they recover from, so these only explain a call that failed. */
  #remarks: string[] = [];

  /** `validates` says that the layers were asked for. */
  listen(vk: Commands, instance: Handle, validates: boolean): void {
    const report = (_severity: number, types: number, data: Handle): number => {
      const { pMessageIdName, pMessage } = unpack('VkDebugUtilsMessengerCallbackDataEXT', data);
      const text = pMessage.includes(pMessageIdName) ? pMessage : `${pMessageIdName}: ${pMessage}`;
      if (!validates || !(types & VK.DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT)) {
        this.#remarks = [...this.#remarks, text].slice(-REMARKS_KEPT);
        return VK.FALSE;
      }
      this.#errors.push(text);
      // Has the layers drop the call: a driver may crash on what is invalid.
      return VK.TRUE;
    };
    const callback = koffi.pointer(koffi.proto('uint32_t', ['uint32_t', 'uint32_t', 'void *', 'void *']));
    const info = pack('VkDebugUtilsMessengerCreateInfoEXT', {
      messageSeverity: VK.DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      messageType: VK.DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK.DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
      pfnUserCallback: koffi.register(report, callback),
    });
    queryHandle((out) => vk.vkCreateDebugUtilsMessengerEXT(instance, info, NULL, out));
  }

  /** The validation errors since the last call, each once. The layers keep a call that they object to from the driver. */
  takeErrors(): string[] {
    return [...new Set(this.#errors.splice(0))];
  }

  forgetRemarks(): void {
    this.#remarks = [];
  }

  /** A failed call, and all that was said on the way to it. */
  explain({ message }: VulkanError): string {
    return [message, ...new Set(this.#remarks.splice(0)), ...this.takeErrors()].join('\n');
  }
}
