package io.tailrace.sink.common.worker;

import java.lang.reflect.Field;

/** Reaches the private fields of Connect and its consumer, which are alike from 3.9 on. */
final class PrivateFields {
    private PrivateFields() {}

    static Object get(Object root, String... path) throws ReflectiveOperationException {
        Object value = root;
        for (String name : path) {
            value = field(value, name).get(value);
        }
        return value;
    }

    static Field field(Object owner, String name) throws NoSuchFieldException {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name) && field.trySetAccessible()) {
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
    }
}
