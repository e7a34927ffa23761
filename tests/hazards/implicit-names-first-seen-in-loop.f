C     Hazard: J and T are typed implicitly, appear first in the loop, and are read after it.
      DIMENSION A(500000)
      DO 10 J = 1, 500000
        T = SQRT(0.5*J)
        A(J) = T*T
   10 CONTINUE
      PRINT *, J, T, A(7)
      END
